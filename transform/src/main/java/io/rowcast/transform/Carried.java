package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.Hashing;
import io.rowcast.core.NamedSql;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column that a table gains on its way to another node, for a value that its sender has worked out. The name is a
 * digest of the rule, so both ends arrive at it by themselves, and a rule that finds its column reads it there.
 */
record Carried(int position) {
    private static final String PREFIX = "rowcast~";
    private static final Pattern NAME = Pattern.compile(PREFIX + "[mrc][0-9a-f]{16}");

    /** Of the first column of all. It says by which rules the table was split, and may stand in for the key. */
    static String mark(String rules) {
        return name('m', rules);
    }

    static String ofHash(Column column) {
        return name('r', "hash " + column.name());
    }

    static String ofMap(Value.Mapped mapped) {
        return name('r', mapped.map().toString());
    }

    static String ofScript(Value.Scripted scripted, Dml dml) {
        return scripted.isRepeatable() ? name('r', "script " + scripted.text()) : name('c', dml + scripted.text());
    }

    static String ofQuery(NamedSql sql, int mostRows) {
        return name('c', mostRows + sql.toString());
    }

    /** Of a column that is always NULL, and has the type of a query's results. */
    static String ofQueryType(NamedSql sql) {
        return name('r', "type " + sql);
    }

    /** The letter tells the mark, what the row alone decides, and what belongs to one change. */
    private static String name(char kind, String rule) {
        String digest = Hashing.digest(rule).replace("-", "");
        return PREFIX + kind + digest.substring(16);
    }

    static boolean isOwn(String column) {
        return column.startsWith(PREFIX) && NAME.matcher(column).matches();
    }

    static boolean isMark(String column) {
        return isOwn(column) && column.charAt(PREFIX.length()) == 'm';
    }

    static boolean isOfChange(String column) {
        return isOwn(column) && column.charAt(PREFIX.length()) == 'c';
    }

    /** Empty if the mapping must work the value out itself. */
    static Optional<Carried> find(Mapping mapping, String name) {
        int position = mapping.source().columnNames().indexOf(name);
        return position < 0 || mapping.side() == MappingSettings.Side.TARGET
                ? Optional.empty()
                : Optional.of(new Carried(position));
    }

    /** What the rule gave at the sender, or the failure that it met there. */
    @Nullable
    Object in(Fields fields) {
        return Tagged.read(fields.text(position));
    }

    /** As {@link #in}, for a rule that gives one kind of value, or NULL. */
    <T> @Nullable T in(Fields fields, Class<T> kind) {
        Object value = in(fields);
        if (value != null && !kind.isInstance(value)) {
            throw Tagged.malformed();
        }
        return kind.cast(value);
    }

    /** As {@link #in}, for a script. */
    @Nullable
    Object resultIn(Fields fields) {
        Object value = in(fields);
        if (value instanceof Tagged.Results || value instanceof Rule.Constant) {
            throw Tagged.malformed();
        }
        return value;
    }
}
