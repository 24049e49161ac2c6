package io.rowcast.ldap.source;

import static java.util.Objects.requireNonNull;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.SearchScope;
import com.unboundid.ldap.sdk.schema.ObjectClassDefinition;
import com.unboundid.ldap.sdk.schema.ObjectClassType;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.ldap.Directory;
import io.rowcast.ldap.DirectorySchema;
import io.rowcast.ldap.DirectorySettings;
import io.rowcast.ldap.Entries;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds entries by asking a server. */
record ServerFinder(Directory directory) implements Finder {
    private static final String EXTENSIBLE = "extensibleObject";

    @Override
    public DirectorySettings settings() {
        return directory.settings();
    }

    @Override
    public DirectorySchema schema() {
        return directory.schema();
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public DN base(SearchSettings item) {
        String base = item.baseDn().orElse(directory.settings().baseDn());
        return schema().dn(base)
                .filter(dn -> !dn.isNullDN())
                .orElseThrow(() -> item.refusal(
                        "table " + item.name() + " has no `base_dn`", "add it, as in \"ou=people,dc=example,dc=org\""));
    }

    @Override
    public void requireBases(List<SearchSettings> items) {
        try (LDAPConnection connection = directory.connect()) {
            List<Problem> problems = items.stream()
                    .filter(item ->
                            directory.read(connection, base(item).toString()).isEmpty())
                    .map(item -> item.location()
                            .problem(
                                    "link " + settings().link() + " has no entry " + base(item)
                                            + ", or its user may not see it",
                                    "correct `base_dn`, or grant access"))
                    .toList();
            if (!problems.isEmpty()) {
                throw RowcastException.setup(problems);
            }
        }
    }

    /** Asks for entries of classes that it has not met, until there are none, and so reads a page or two and not all. */
    @Override
    public Seen survey(List<Piece> pieces, Set<String> known) {
        Set<String> met = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        try (Session session = open()) {
            int before;
            do {
                before = met.size();
                List<Filter> others = schema().definitions().getObjectClasses().stream()
                        .filter(each -> each.getObjectClassType() != ObjectClassType.ABSTRACT)
                        .map(ObjectClassDefinition::getNameOrOID)
                        .filter(name -> !known.contains(name) && !met.contains(name))
                        .map(name -> Filter.createEqualityFilter("objectClass", name))
                        .toList();
                List<Piece> unmet = pieces.stream()
                        .map(piece -> piece.and(Filter.createORFilter(others)))
                        .toList();
                try (Entries entries = session.search(unmet, List.of("objectClass"))) {
                    Stream.generate(entries::next)
                            .limit(directory.settings().pageSize())
                            .takeWhile(Objects::nonNull)
                            .flatMap(entry -> Stream.ofNullable(entry.getObjectClassValues()))
                            .flatMap(Stream::of)
                            .flatMap(name -> Classes.withAncestors(schema(), name))
                            .forEach(met::add);
                }
            } while (met.size() > before);
            boolean extensible = met.contains(EXTENSIBLE) || known.contains(EXTENSIBLE);
            return new Seen(met, extensible ? attributesOfExtensible(session, pieces) : Set.of());
        }
    }

    /** Such an entry may have any attribute, so only reading it tells. */
    private static Set<String> attributesOfExtensible(Session session, List<Piece> pieces) {
        Filter extensible = Filter.createEqualityFilter("objectClass", EXTENSIBLE);
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        session.search(pieces.stream().map(piece -> piece.and(extensible)).toList(), List.of("*"))
                .drain(entry -> entry.getAttributes().forEach(attribute -> names.add(attribute.getBaseName())));
        return names;
    }

    @Override
    public Session open() {
        return new Connections();
    }

    @Override
    public void close() {
        directory.close();
    }

    /** A server keeps one paged search for a connection, so each open search has its own. */
    private final class Connections implements Session {
        private final List<LDAPConnection> all = new ArrayList<>();
        private final Deque<LDAPConnection> idle = new ArrayDeque<>();

        private LDAPConnection take() {
            if (idle.isEmpty()) {
                all.add(directory.connect());
                return all.get(all.size() - 1);
            }
            return idle.pop();
        }

        @Override
        public Entries search(List<Piece> pieces, List<String> attributes) {
            return new Chain(pieces.iterator(), attributes, take());
        }

        @Override
        public Entries read(List<Piece> pieces, Set<DN> names, List<String> attributes) {
            Iterator<DN> remaining = names.iterator();
            LDAPConnection connection = take();
            return new Entries() {
                @Override
                public @Nullable Entry next() {
                    Optional<Entry> found = Optional.empty();
                    while (found.isEmpty() && remaining.hasNext()) {
                        DN dn = remaining.next();
                        found = pieces.stream()
                                .filter(piece -> piece.contains(dn))
                                .findFirst()
                                .flatMap(
                                        piece -> directory.read(connection, dn.toString(), piece.filter(), attributes));
                    }
                    return found.orElse(null);
                }

                @Override
                public void close() {
                    idle.push(connection);
                }
            };
        }

        @Override
        public void close() {
            all.forEach(LDAPConnection::close);
        }

        /** The pieces, one after another. */
        private final class Chain implements Entries {
            private final Iterator<Piece> pieces;
            private final List<String> attributes;
            private final LDAPConnection connection;
            private @Nullable Piece piece;
            private @Nullable Entries entries;

            Chain(Iterator<Piece> pieces, List<String> attributes, LDAPConnection connection) {
                this.pieces = pieces;
                this.attributes = attributes;
                this.connection = connection;
            }

            @Override
            public @Nullable Entry next() {
                while (entries != null || pieces.hasNext()) {
                    if (entries == null) {
                        piece = pieces.next();
                        entries = begin(piece);
                    }
                    Entry entry = entries.next();
                    if (entry == null) {
                        entries = null;
                    } else if (requireNonNull(piece).skipped().isEmpty()
                            || schema().dn(entry.getDN())
                                    .filter(piece::contains)
                                    .isPresent()) {
                        return entry;
                    }
                }
                return null;
            }

            private Entries begin(Piece next) {
                SearchScope scope = switch (next.region().scope()) {
                    case BASE -> SearchScope.BASE;
                    case ONE -> SearchScope.ONE;
                    case SUB -> SearchScope.SUB;
                };
                return directory.search(connection, next.region().base().toString(), scope, next.filter(), attributes);
            }

            /** A search that has not ended ends with its connection. */
            @Override
            public void close() {
                if (entries == null) {
                    idle.push(connection);
                } else {
                    connection.close();
                }
            }
        }
    }
}
