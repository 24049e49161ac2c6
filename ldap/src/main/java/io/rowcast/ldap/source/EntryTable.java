package io.rowcast.ldap.source;

import com.unboundid.ldap.sdk.Entry;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.RowcastException;
import io.rowcast.core.role.DirectorySnapshot;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TextType;
import io.rowcast.ldap.AttributeColumn;
import io.rowcast.ldap.DirectorySchema;
import io.rowcast.ldap.DirectorySettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One item of {@code tables}, set against the directory's schema: which entries are its rows, and how. */
record EntryTable(SearchSettings item, List<Piece> pieces, DirectorySettings link, DirectorySchema schema) {

    static boolean isDn(String column) {
        return column.equalsIgnoreCase(DirectorySnapshot.DN);
    }

    boolean isKeyedByDn() {
        return item.key().stream().anyMatch(EntryTable::isDn);
    }

    List<Column> keyColumns() {
        return item.key().stream().map(this::column).toList();
    }

    Column column(String name) {
        return isDn(name)
                ? new Column(DirectorySnapshot.DN, TextType.UNLIMITED, "dn", false, Column.Origin.PLAIN, null)
                : attribute(name).column(!lists(item.key(), name));
    }

    /** Empty for the DN. */
    Optional<AttributeColumn> attribute(Column column) {
        return Optional.of(column.name()).filter(name -> !isDn(name)).map(this::attribute);
    }

    private AttributeColumn attribute(String name) {
        boolean listed = lists(item.multiValued(), name);
        AttributeColumn column = schema.column(name, listed ? AttributeColumn.Form.LIST : AttributeColumn.Form.AUTO);
        if (lists(item.binary(), name)) {
            return column.as(AttributeColumn.Kind.BINARY);
        }
        return listed && column.kind() != AttributeColumn.Kind.BINARY ? column.as(AttributeColumn.Kind.TEXT) : column;
    }

    boolean lists(Collection<String> names, String attribute) {
        return names.stream().map(schema::identity).anyMatch(schema.identity(attribute)::equals);
    }

    /** What to ask the server for. */
    List<String> attributes(List<Column> columns) {
        return columns.stream()
                .map(Column::name)
                .filter(name -> !isDn(name))
                .map(schema::transferName)
                .distinct()
                .toList();
    }

    /** Makes a row of these columns from an entry. */
    Function<Entry, Row> rows(List<Column> columns) {
        List<Optional<AttributeColumn>> attributes =
                columns.stream().map(this::attribute).toList();
        boolean normalizes = isKeyedByDn();
        Set<String> named = Stream.of(
                        item.key(),
                        item.uses().copied(),
                        item.uses().words(),
                        columns.stream().map(Column::name).toList())
                .flatMap(Collection::stream)
                .map(schema::identity)
                .collect(Collectors.toSet());
        RowBuilder row = new RowBuilder();
        return entry -> {
            Map<String, List<byte[]>> values = schema.values(entry);
            if (item.takesClasses() && link instanceof DirectorySettings.Server) {
                values.keySet().stream()
                        .filter(identity -> identity.contains(";") && !named.contains(identity))
                        .findFirst()
                        .ifPresent(identity -> refuseUnnamed(identity, entry));
            }
            for (Optional<AttributeColumn> attribute : attributes) {
                row.add(attribute.isPresent() ? field(attribute.get(), values, entry) : dn(entry, normalizes));
            }
            return row.build();
        };
    }

    /** No schema lists the options that are in use, so a copy of every column would lose their values. */
    private void refuseUnnamed(String attribute, Entry entry) {
        throw refusal(
                "entry " + entry.getDN() + " has " + attribute
                        + ", and an attribute with an option is copied only if it is named",
                "copy or `remove` it under `columns`, with `other_columns: copy`; or list the wanted attributes under `attributes`");
    }

    private String dn(Entry entry, boolean normalized) {
        return normalized
                ? schema.dn(entry.getDN()).map(dn -> dn.toNormalizedString()).orElse(entry.getDN())
                : entry.getDN();
    }

    private @Nullable String field(AttributeColumn column, Map<String, List<byte[]>> values, Entry entry) {
        try {
            return column.field(values.getOrDefault(column.identity(), List.of()));
        } catch (InvalidValueException unfit) {
            throw refusal(
                    "attribute " + column.name() + " of " + entry.getDN() + " holds " + unfit.getMessage(),
                    "correct the entry, or list the attribute under `"
                            + (column.kind() == AttributeColumn.Kind.TEXT ? "binary" : "multi_valued") + "`");
        }
    }

    /** Wrong entries are a wrong input file, or else data that stops the run. */
    RowcastException refusal(String what, String fix) {
        return new RowcastException(
                link instanceof DirectorySettings.File ? RowcastException.Kind.SETUP : RowcastException.Kind.STOPPED,
                "table " + item.name() + " of link " + link.link() + ": " + what,
                fix);
    }
}
