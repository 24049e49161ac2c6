package io.rowcast.database.postgresql;

import io.rowcast.core.Change;
import io.rowcast.core.Fields;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.type.OpaqueType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The labels that the enums within a table's columns have now. A label that is added and renamed between two
 * drains looks merely added in the catalog, so only the changes that still bear its first name tell.
 *
 * @param columns by position, whether a text has only those labels
 */
record EnumLabels(Map<Integer, Predicate<String>> columns) {
    /** A range's subtype and a multirange's are its part. Version 13 has no multiranges, so that column is read by name. */
    private static final String TYPE = """
            SELECT CASE WHEN typtype = 'b' AND typcategory = 'A' THEN 'a' ELSE typtype::text END AS kind,
                   ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid) AS labels,
                   CASE typtype
                       WHEN 'c' THEN ARRAY(SELECT atttypid::text FROM pg_attribute
                                           WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
                       WHEN 'd' THEN ARRAY[typbasetype::text]
                       WHEN 'b' THEN ARRAY[typelem::text]
                       ELSE ARRAY(SELECT rngsubtype::text FROM pg_range r
                                  WHERE t.oid::text IN (rngtypid::text, to_jsonb(r) ->> 'rngmultitypid')) END AS parts
            FROM pg_type t WHERE t.oid = ?::text::regtype""";

    /** For a type with no enum in it. It is known by its identity. */
    @SuppressWarnings("UnnecessaryLambda")
    private static final Predicate<String> ANY = text -> true;

    private static final String QUOTED = "\"(?<quoted>(?:[^\"\\\\]++|\\\\.|\"\")*+)\"";

    /** An element of an array, after any bounds. */
    private static final Pattern ELEMENT = Pattern.compile("(?s)(?<=[{,])(?:" + QUOTED + "|(?<bare>[^{},\"]++))");

    /** A field of a composite. A NULL is empty. */
    private static final Pattern FIELD = Pattern.compile("(?s)\\G[(,](?:" + QUOTED + "|(?<bare>[^(),\"]*+))");

    private static final Pattern BOUND =
            Pattern.compile("(?s)(?<=[\\[(,])(?:" + QUOTED + "|(?<bare>[^\\[\\](),\"]++))");
    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)|\"(\")");

    static EnumLabels read(Connection connection, Table table) throws SQLException {
        Map<Integer, Predicate<String>> columns = new HashMap<>();
        for (int position = 0; position < table.columns().size(); position++) {
            if (table.columns().get(position).type() instanceof OpaqueType type) {
                columns.put(position, check(connection, type.name()));
            }
        }
        columns.values().removeIf(ANY::equals);
        return new EnumLabels(columns);
    }

    /** {@code name} may be a type's number. */
    private static Predicate<String> check(Connection connection, String name) throws SQLException {
        record Type(String kind, List<String> labels, List<String> parts) {}
        Type type = Sql.one(
                connection,
                TYPE,
                row -> new Type(row.getString("kind"), Server.strings(row, "labels"), Server.strings(row, "parts")),
                name);
        if (type.kind().equals("e")) {
            return Set.copyOf(type.labels())::contains;
        }
        List<Predicate<String>> parts = new ArrayList<>();
        for (String part : type.kind().equals("b") ? List.<String>of() : type.parts()) {
            parts.add(check(connection, part));
        }
        if (parts.stream().allMatch(ANY::equals)) {
            return ANY;
        }
        return switch (type.kind()) {
            case "d" -> parts.get(0);
            case "a" -> text -> admit(ELEMENT.matcher(text), "NULL", parts);
            case "c" -> text -> admit(FIELD.matcher(text), "", parts);
            default -> text -> admit(BOUND.matcher(text), "", parts);
        };
    }

    /** There is a check for each part of the text, or one for all. */
    private static boolean admit(Matcher part, String nothing, List<Predicate<String>> checks) {
        for (int at = 0; part.find(); at++) {
            String quoted = part.group("quoted");
            String value =
                    quoted == null ? part.group("bare") : ESCAPE.matcher(quoted).replaceAll("$1$2");
            if ((quoted != null || !value.equals(nothing))
                    && !checks.get(at % checks.size()).test(value)) {
                return false;
            }
        }
        return true;
    }

    boolean admit(Change change) {
        return Images.all(change).stream().map(Row::fields).allMatch(this::admit);
    }

    private boolean admit(Fields fields) {
        return columns.entrySet().stream().allMatch(column -> {
            String text = fields.isSet(column.getKey()) ? fields.text(column.getKey()) : null;
            return text == null || column.getValue().test(text);
        });
    }
}
