package io.rowcast.ldap.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.RDN;
import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries of one shape as a table, with a column for each attribute that may be written and each placeholder. */
final class EntryTable {
    static final String ENGINE = "ldap target";

    /** A column that holds the whole entry, so that an undo can put back what Rowcast does not write. */
    static final String WHOLE_ENTRY = "(entry)";

    private final List<EntrySettings> items;
    private final Shape shape;
    private final Vocabulary vocabulary;
    private final Map<String, Slot> slots = new LinkedHashMap<>();
    private final Table table;

    /**
     * Where a column's values go.
     *
     * @param id the attribute's identity; empty if only the DN holds the column
     * @param naming whether it is written only as a part of the DN, and read from there
     */
    record Slot(String name, AttributeType type, String id, boolean naming) {}

    /** An entry of the table, with its values by attribute and those of its DN by column. */
    record Stored(DN dn, Entry entry, Map<String, List<byte[]>> values, Map<String, String> named) {
        List<byte[]> values(Slot slot) {
            return values.getOrDefault(slot.id(), List.of());
        }
    }

    /** The items all name this table. */
    EntryTable(List<EntrySettings> items, Vocabulary vocabulary) {
        this.items = items;
        this.shape = items.get(0).shape();
        this.vocabulary = vocabulary;
        Set<String> allowed = vocabulary.ids(vocabulary.allowed(shape.classes()));
        Stream.concat(
                        items.stream()
                                .flatMap(item -> item.item().columns().keySet().stream()
                                        .filter(name -> !item.item().removed().contains(name))),
                        items.stream().flatMap(item -> item.shape().template().columns().stream()))
                .filter(name -> Names.find(name, slots.keySet(), each -> each).isEmpty())
                .forEach(name -> slots.put(name, slot(name, allowed)));
        boolean copiesOthers = items.stream().anyMatch(item -> item.item().copiesOthers());
        if (copiesOthers) {
            Set<String> taken = slots.values().stream().map(Slot::id).collect(toSet());
            (isOpenEnded() ? vocabulary.everyAttribute() : vocabulary.allowed(shape.classes()))
                    .stream()
                            .filter(name -> !taken.contains(vocabulary.id(name)))
                            .filter(name -> Names.find(name, slots.keySet(), each -> each)
                                    .isEmpty())
                            .forEach(name -> slots.put(name, slot(name, allowed)));
        }
        table = new Table(
                items.get(0).table(),
                ENGINE,
                columns(copiesOthers),
                shape.template().columns(),
                List.of(),
                List.of());
    }

    /** Whether an entry may have attributes beyond those that the schema gives its listed classes. */
    boolean isOpenEnded() {
        return !shape.classes().stream().allMatch(vocabulary::knowsClass)
                || items.stream()
                        .anyMatch(item ->
                                (item.item().fromDirectory() && item.item().copiesOthers())
                                        || item.item().columns().keySet().stream()
                                                .anyMatch(Vocabulary.OBJECT_CLASS::equalsIgnoreCase));
    }

    private Slot slot(String name, Set<String> allowed) {
        DnTemplate template = shape.template();
        boolean lists = items.stream().anyMatch(item -> item.item().fromDirectory());
        if (name.equals(template.path())) {
            return new Slot(
                    name,
                    vocabulary
                            .type("distinguishedName", lists, UnaryOperator.identity())
                            .inName(false),
                    "",
                    true);
        }
        String id = vocabulary.id(name);
        if (id.equalsIgnoreCase(Vocabulary.OBJECT_CLASS)) {
            Set<String> implied = vocabulary.lineage(shape.classes());
            UnaryOperator<String> lower = value -> value.toLowerCase(Locale.ROOT);
            UnaryOperator<String> added = value -> implied.contains(lower.apply(value)) ? "" : lower.apply(value);
            return new Slot(
                    name,
                    new AttributeType(Syntax.TEXT, false, lists, true, lower, added, UnaryOperator.identity()),
                    id,
                    false);
        }
        AttributeType type =
                vocabulary.type(name, lists, template.path() == null ? UnaryOperator.identity() : this::rebased);
        Optional<DnTemplate.Part> part =
                template.parts().filter(each -> each.columns().contains(name)).findFirst();
        if (part.isEmpty()) {
            return new Slot(name, type, id, false);
        }
        boolean own = template.leaf().contains(part.get());
        boolean whole = part.get().isOneColumn()
                && vocabulary.id(part.get().attribute()).equals(id);
        if (allowed.contains(id) || (own && whole)) {
            return new Slot(name, type.inName(false), id, own && whole);
        }
        // A parent is shared, and keeps the spelling that it has.
        return new Slot(name, vocabulary.namePart(part.get().attribute(), lists).inName(!own), "", true);
    }

    private List<Column> columns(boolean copiesOthers) {
        Set<String> required = copiesOthers ? vocabulary.ids(required()) : Set.of();
        List<Column> columns = new ArrayList<>();
        for (Slot slot : slots.values()) {
            boolean needed =
                    required.contains(slot.id()) || shape.template().columns().contains(slot.name());
            columns.add(Column.of(slot.name(), slot.type(), !needed));
        }
        // A directory as a source has these beside its attributes, and a copy of every column passes over them.
        Stream.of("dn", "modifyTimestamp")
                .filter(name -> copiesOthers
                        && Names.find(name, slots.keySet(), each -> each).isEmpty())
                .forEach(name ->
                        columns.add(new Column(name, TextType.UNLIMITED, "", true, Column.Origin.COMPUTED, null)));
        columns.add(Column.of(WHOLE_ENTRY, TextType.UNLIMITED, true));
        return List.copyOf(columns);
    }

    /** The attributes that the classes require and the DN may not give. */
    List<String> required() {
        Set<String> naming = vocabulary.ids(
                shape.template().leaf().stream().map(DnTemplate.Part::attribute).toList());
        return vocabulary.required(shape.classes()).stream()
                .filter(name -> !naming.contains(vocabulary.id(name)))
                .toList();
    }

    /** A DN under the source's base, as it is under the target's. Any other stays. A `uniqueMember` may end in bits. */
    private String rebased(String value) {
        String dn = value.replaceFirst("#'[01]*'B$", "");
        if (!DN.isValidDN(dn)) {
            return value;
        }
        DN given = Vocabulary.dn(dn);
        Optional<DN> moved = vocabulary.normalized(given).equals(vocabulary.normalized(shape.sourceBase()))
                ? Optional.of(base())
                : moved(given, shape.sourceBase(), base());
        return moved.map(there -> there + value.substring(dn.length())).orElse(value);
    }

    Optional<DN> moved(DN dn, DN from, DN to) {
        List<RDN> own = DnTemplate.within(dn, from, vocabulary);
        return own.isEmpty() ? Optional.empty() : Optional.of(DnTemplate.below(own, to));
    }

    List<EntrySettings> items() {
        return items;
    }

    Shape shape() {
        return shape;
    }

    DN base() {
        return shape.template().base();
    }

    Vocabulary vocabulary() {
        return vocabulary;
    }

    Table table() {
        return table;
    }

    Collection<Slot> slots() {
        return slots.values();
    }

    Slot slot(String column) {
        return requireNonNull(slots.get(column));
    }

    /** Whether Rowcast may create this entry as a parent of the table's. */
    boolean mayCreate(DN dn) {
        return !DnTemplate.within(dn, base(), vocabulary).isEmpty()
                || (dn.isAncestorOf(base(), true)
                        && items.stream()
                                .flatMap(item -> item.createFrom().stream())
                                .anyMatch(top -> top.isAncestorOf(dn, true)));
    }

    boolean fits(DN dn) {
        return shape.template().match(dn, vocabulary).isPresent();
    }

    /** What to ask a server for, in order to read these columns. */
    List<String> attributes(List<Column> columns) {
        return Stream.concat(
                        Stream.of(Vocabulary.OBJECT_CLASS),
                        columns.stream()
                                .map(Column::name)
                                .filter(name -> name.equals(WHOLE_ENTRY)
                                        || !slot(name).id().isEmpty())
                                .map(name -> name.equals(WHOLE_ENTRY) ? "*" : vocabulary.description(name)))
                .toList();
    }

    /** Empty if its DN does not fit. */
    Optional<Stored> stored(Entry entry) {
        DN dn = Vocabulary.dn(entry.getDN());
        return shape.template().match(dn, vocabulary).map(named -> {
            String path = shape.template().path();
            return new Stored(
                    dn,
                    entry,
                    vocabulary.schema().values(entry),
                    path == null
                            ? named
                            : Map.of(
                                    path,
                                    moved(dn, base(), shape.sourceBase())
                                            .orElseThrow()
                                            .toString()));
        });
    }

    /** For an entry on its way from one DN to another. */
    Stored inTransit(Entry entry) {
        return new Stored(
                Vocabulary.dn(entry.getDN()), entry, vocabulary.schema().values(entry), Map.of());
    }

    Row row(Stored stored, List<Column> columns) {
        RowBuilder row = new RowBuilder();
        for (Column column : columns) {
            row.add(
                    column.name().equals(WHOLE_ENTRY)
                            ? Base64.getEncoder().encodeToString(PackedEntry.pack(stored.entry()))
                            : field(slot(column.name()), stored));
        }
        return row.build();
    }

    private @Nullable String field(Slot slot, Stored stored) {
        String named = stored.named().get(slot.name());
        if (slot.naming()) {
            return named == null ? null : ValueLists.write(List.of(named));
        }
        List<String> values = new ArrayList<>();
        stored.values(slot).forEach(value -> values.add(slot.type().syntax().read(value)));
        if (values.isEmpty()) {
            return null;
        }
        UnaryOperator<String> equality = slot.type().equality();
        // An entry that lies elsewhere than its attribute says must differ from any row.
        if (named != null && values.stream().map(equality).noneMatch(equality.apply(named)::equals)) {
            values.add(named);
        }
        Collections.sort(values);
        return ValueLists.write(values);
    }
}
