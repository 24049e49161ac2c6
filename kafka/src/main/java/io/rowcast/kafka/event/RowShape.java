package io.rowcast.kafka.event;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns and the key that some events have in common, and the way from their JSON to rows. */
public final class RowShape {
    private static final int MOST_COLUMNS = 4096;

    /** PostgreSQL's types whose encodings lose something. */
    private static final Pattern LOSSY =
            Pattern.compile("(numeric$|numeric\\[|interval|bit varying|time(\\(\\d\\))? with time zone).*");

    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final List<String> key;
    private final JsonNode schema;

    /** The target's side of a table. */
    public interface Targets {
        /** The type of the column that a field is copied to, if there is one. */
        Optional<ColumnType> typeOf(String field);

        /** Whether a rule states that type. */
        boolean isStated(String field);

        /** Throws {@link Unreadable} if the field is to be copied to a column that is not there. */
        void requireUnused(String field);

        /** Whether the text of any value passes, in the columns that a field is copied to. It reads whole tables. */
        boolean holdsAny(String field, Predicate<String> test);
    }

    /** {@code schema} is a missing node if there is none. */
    private record Field(String name, ValueReader reader, JsonNode schema) {
        String read(JsonNode value, ColumnType type) {
            try {
                return reader.read(value, type);
            } catch (Unreadable unreadable) {
                throw unreadable.of("its column " + name);
            }
        }

        /** Whether a connector would never make this value up for a column of which it knows nothing. */
        boolean vouchesFor(JsonNode value) {
            boolean simple = schema.isMissingNode() || !schema.has("name");
            boolean filled = value.isNumber()
                    ? value.decimalValue().signum() != 0
                    : value.isBoolean() ? value.booleanValue() : !value.asText().isEmpty() || !value.isEmpty();
            return !value.isNull()
                    && !value.isMissingNode()
                    && !value.equals(schema.path("default"))
                    && (schema.path("optional").booleanValue() || (simple && filled));
        }
    }

    /** The shape of an event's row, or of a tombstone's key. Throws {@link Unreadable} if it has none that can be used. */
    public RowShape(ReadEvent event, Targets targets) {
        key = event.keyNames();
        boolean keyOnly = event.kind() == ReadEvent.Kind.TOMBSTONE;
        schema = keyOnly ? event.keySchema() : event.schema();
        if (schema.isMissingNode()) {
            namesOf(event)
                    .forEach(name ->
                            add(new Field(name, plain(name, image(event).path(name), targets), schema)));
        } else {
            for (JsonNode field : (keyOnly ? schema : rowSchema(schema)).path("fields")) {
                String name = field.path("field").asText();
                try {
                    add(new Field(name, SchemaTypes.of(field, targets.typeOf(name)), field));
                } catch (Unreadable unreadable) {
                    throw unreadable.of("its column " + name);
                }
            }
        }
        if (fields.isEmpty() || fields.size() > MOST_COLUMNS) {
            throw new Unreadable("its row has " + fields.size() + " columns, and must have 1 to " + MOST_COLUMNS);
        } else if (!fields.keySet().containsAll(key)) {
            throw new Unreadable(
                    "its key has a field that is no column of its row",
                    "have the connector publish every column of the key, and no more in it");
        }
    }

    private void add(Field field) {
        if (field.name().isEmpty()
                || field.name().chars().anyMatch(Character::isISOControl)
                || fields.put(field.name(), field) != null) {
            throw new Unreadable("a column's name is empty, is repeated or holds a control character");
        }
    }

    private static ValueReader plain(String name, JsonNode sample, Targets targets) {
        return targets.typeOf(name)
                .map(type -> PlainTypes.of(type, targets.isStated(name)))
                .orElseGet(() -> {
                    targets.requireUnused(name);
                    return PlainTypes.asGiven(sample);
                });
    }

    private static JsonNode rowSchema(JsonNode envelope) {
        for (JsonNode field : envelope.path("fields")) {
            if (field.path("field").asText().equals("after")) {
                return field;
            }
        }
        throw new Unreadable("its schema has no field `after`");
    }

    private static JsonNode image(ReadEvent event) {
        return event.after().isObject() ? event.after() : event.before().isObject() ? event.before() : event.key();
    }

    private static List<String> namesOf(ReadEvent event) {
        return image(event).properties().stream().map(Map.Entry::getKey).toList();
    }

    /** Whether an event that has a row is of this shape. */
    public boolean fits(ReadEvent event) {
        if (event.key().size() != key.size() || !key.stream().allMatch(event.key()::has)) {
            return false;
        } else if (!schema.isMissingNode() || !event.schema().isMissingNode()) {
            return schema.equals(event.schema());
        }
        JsonNode image = image(event);
        return (event.kind() == ReadEvent.Kind.DELETE || image.size() == fields.size())
                && image.properties().stream().allMatch(each -> fields.containsKey(each.getKey()));
    }

    public List<String> key() {
        return key;
    }

    public Table table(TableName name) {
        return new Table(
                name, Table.EVENTS, fields.values().stream().map(this::column).toList(), key, List.of(), List.of());
    }

    private Column column(Field field) {
        ColumnType type = field.reader().type();
        boolean inKey = key.contains(field.name());
        return new Column(
                field.name(),
                type,
                ValueReader.declare(type),
                !inKey && field.schema().path("optional").asBoolean(true),
                Column.Origin.PLAIN,
                inKey ? null : constant(field, type));
    }

    /** A default that is a plain constant, as SQL. A column that is added gets it in the rows that are there. */
    private static @Nullable String constant(Field field, ColumnType type) {
        JsonNode value = field.schema().path("default");
        if (!value.isValueNode() || value.isNull()) {
            return null;
        } else if (type instanceof TextType) {
            return value.asText().matches("[^'\\\\\\p{Cntrl}]*") ? "'" + value.asText() + "'" : null;
        } else if (type instanceof BooleanType) {
            return String.valueOf(value.booleanValue());
        }
        return type instanceof IntegerType || type instanceof DecimalType ? field.read(value, type) : null;
    }

    /** The table as it must be to take these events too: with their new columns at its end, and types that hold both. A delete writes no NULL. */
    public Table grow(Table known, boolean isDelete) {
        List<Column> columns = new ArrayList<>();
        for (Column column : known.columns()) {
            Field field = fields.get(column.name());
            if (field == null) {
                columns.add(
                        !isDelete
                                        && column.expression() == null
                                        && !known.primaryKey().contains(column.name())
                                ? column.allowingNull()
                                : column);
            } else {
                Column now = column(field);
                Column typed = column.withTypeOf(CommonColumn.of(column, now));
                columns.add(now.nullable() && !isDelete ? typed.allowingNull() : typed);
            }
        }
        Set<String> names = Set.copyOf(known.columnNames());
        fields.values().stream()
                .filter(field -> !names.contains(field.name()))
                .forEach(field -> columns.add(column(field).allowingNull()));
        return known.withColumns(List.copyOf(columns));
    }

    /** The new row, in a table that {@link #grow} leaves as it is. A field that holds the placeholder is unset. */
    public Row after(ReadEvent event, Table table) {
        RowBuilder row = new RowBuilder();
        for (Column column : table.columns()) {
            JsonNode value = event.after().path(column.name());
            if (value.isMissingNode() && fields.containsKey(column.name())) {
                throw new Unreadable("its row lacks column " + column.name() + ", which its schema has");
            }
            add(row, column, value, event, "after.");
        }
        return row.build();
    }

    /** The old row; unless it is {@code whole}, only its key is set. */
    public Row before(ReadEvent event, Table table, boolean whole) {
        RowBuilder row = new RowBuilder();
        for (Column column : table.columns()) {
            JsonNode value = event.before().path(column.name());
            if (key.contains(column.name())) {
                add(
                        row,
                        column,
                        value.isMissingNode() || value.isNull() || event.kind() != ReadEvent.Kind.UPDATE
                                ? event.key().path(column.name())
                                : value,
                        event,
                        "before.");
            } else if (whole && !(value.isMissingNode() && fields.containsKey(column.name()))) {
                add(row, column, value, event, "before.");
            } else {
                row.addUnset();
            }
        }
        return row.build();
    }

    private void add(RowBuilder row, Column column, JsonNode value, ReadEvent event, String side) {
        Field field = fields.get(column.name());
        if (field == null) {
            String constant = column.expression();
            row.add(constant == null ? null : column.type().encode(constant.replace("'", "")));
        } else if (value.isNull() || value.isMissingNode()) {
            if (key.contains(column.name())) {
                throw new Unreadable("its key's column " + column.name() + " is NULL");
            }
            row.add(null);
        } else if (Unavailable.is(value) && !key.contains(column.name())) {
            row.addUnset();
        } else if (!event.exact().isEmpty()
                && event.exact().containsKey(side + column.name())
                && LOSSY.matcher(column.declared()).matches()) {
            row.add(event.exact().get(side + column.name()));
        } else {
            row.add(field.read(value, column.type()));
        }
    }

    /**
     * Whether an event's old row can be believed. Where PostgreSQL gives only the key, Debezium sends a delete with NULL,
     * zero or the default in the other columns, and with no schema a default looks like any value.
     *
     * @param proven whether an update of the table has had a whole old row
     */
    public boolean hasWholeBefore(ReadEvent event, boolean proven) {
        if (!event.before().isObject() || key.isEmpty()) {
            return event.before().isObject();
        } else if (!event.mayHaveFiller()) {
            return event.before().properties().stream()
                    .anyMatch(each ->
                            !key.contains(each.getKey()) && !each.getValue().isNull());
        }
        return (proven || !schema.isMissingNode() || event.kind() == ReadEvent.Kind.UPDATE)
                && fields.values().stream()
                        .anyMatch(field -> !key.contains(field.name())
                                && field.vouchesFor(event.before().path(field.name())));
    }
}
