package io.rowcast.ldap.source;

import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.DirectorySnapshot;
import io.rowcast.ldap.DirectorySchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the columns of a table: the key, the DN, the attributes in use, and the progress column. */
final class Columns {
    private final EntryTable table;
    private final SearchSettings item;
    private final DirectorySchema schema;
    private final Finder finder;
    private final Set<String> classes;
    private final Finder.Seen seen;
    private final List<String> names = new ArrayList<>();

    private Columns(EntryTable table, Finder finder) {
        this.table = table;
        this.item = table.item();
        this.schema = table.schema();
        this.finder = finder;
        this.classes = Classes.askedFor(item.filter(), schema);
        this.seen = item.takesClasses() || !finder.isLive()
                ? finder.survey(table.pieces(), classes)
                : new Finder.Seen(Set.of(), Set.of());
    }

    /** Fails as wrongly set up if the item names an attribute that cannot exist. The {@code known} columns stay. */
    static Table define(EntryTable table, Finder finder, List<String> known) {
        return new Columns(table, finder).define(known);
    }

    private Table define(List<String> known) {
        Stream.of(
                        item.key(),
                        item.attributes(),
                        item.multiValued(),
                        item.binary(),
                        item.uses().copied())
                .flatMap(Collection::stream)
                .forEach(this::requireKnown);
        item.key().forEach(this::add);
        add(DirectorySnapshot.DN);
        item.attributes().forEach(this::add);
        if (item.takesClasses()) {
            Stream.concat(
                            Stream.concat(classes.stream(), seen.classes().stream())
                                    .flatMap(name -> schema.allowed(name).stream()),
                            Stream.concat(seen.attributes().stream(), known.stream()))
                    .filter(name -> !schema.isSecret(name) && !schema.isOperational(name))
                    .map(this::usualName)
                    .sorted(String.CASE_INSENSITIVE_ORDER)
                    .filter(name -> !table.lists(item.key(), name))
                    .forEach(this::add);
        }
        item.uses().copied().forEach(this::add);
        item.uses().words().stream().filter(this::exists).forEach(this::add);
        finder.settings()
                .progressColumn()
                .filter(unused -> !item.uses().ownProgress())
                .ifPresent(this::add);
        return new Table(
                TableName.of(item.name()),
                DirectorySnapshot.ENGINE,
                names.stream().map(this::column).toList(),
                table.keyColumns().stream().map(Column::name).toList(),
                List.of(),
                List.of());
    }

    /** Neither a password that some rule reads, nor a masked attribute by another name, goes with the other columns. */
    private Column column(String name) {
        Column column = table.column(name);
        Set<String> masked = item.uses().masked();
        boolean withheld =
                (schema.isSecret(name) && !table.lists(item.key(), name) && !table.lists(item.attributes(), name))
                        || (table.lists(masked, name) && masked.stream().noneMatch(name::equalsIgnoreCase));
        return withheld
                ? new Column(
                        name, column.type(), DirectorySnapshot.ONLY_BY_NAME, column.nullable(), column.origin(), null)
                : column;
    }

    private String usualName(String attribute) {
        return schema.type(attribute)
                .map(type -> type.getNameOrOID())
                .filter(name -> schema.identity(name).equals(schema.identity(attribute)))
                .orElse(attribute);
    }

    private void add(String name) {
        if (names.stream().noneMatch(name::equalsIgnoreCase)) {
            names.add(name);
        }
    }

    private boolean exists(String name) {
        return name.matches("[A-Za-z][\\w;-]*")
                && (schema.knows(name) || seen.attributes().contains(name));
    }

    /** Without the server's schema any name may be right. For a file, {@code attributes} can vouch for one that it lacks. */
    private void requireKnown(String name) {
        boolean vouched = !schema.complete()
                && (finder.isLive() || item.attributes().stream().anyMatch(name::equalsIgnoreCase));
        if (!EntryTable.isDn(name) && !exists(name) && !vouched) {
            throw item.refusal(
                    "table " + item.name() + " names "
                            + Filters.unknown(
                                    name,
                                    Stream.concat(seen.attributes().stream(), schema.attributeNames().stream())
                                            .toList()),
                    "correct the name"
                            + (schema.complete() ? "" : ", or list it under `attributes` if no entry has it yet"));
        }
    }
}
