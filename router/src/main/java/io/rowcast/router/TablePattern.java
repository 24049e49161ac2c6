package io.rowcast.router;

import io.rowcast.config.Location;
import io.rowcast.core.Names;
import io.rowcast.core.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A table's name, or a pattern with {@code *}, as typed in the configuration. */
public record TablePattern(String text, Location location) {
    public boolean isName() {
        return !text.contains("*");
    }

    /** The table so named. One of the link's own whose name holds a dot comes before one of another schema. */
    Optional<TableName> find(Collection<TableName> available, String ownSchema) {
        List<TableName> own =
                available.stream().filter(table -> isOwn(table, ownSchema)).toList();
        return Names.find(text, own, TableName::name)
                .or(() -> Names.find(text, available, table -> qualified(table, ownSchema)));
    }

    static String qualified(TableName table, String ownSchema) {
        return schemaOf(table, ownSchema) + "." + table.name();
    }

    boolean matches(TableName table, String ownSchema) {
        int dot = text.indexOf('.');
        return (isOwn(table, ownSchema) && matches(text, table.name()))
                || (dot >= 0
                        && matches(text.substring(0, dot), schemaOf(table, ownSchema))
                        && matches(text.substring(dot + 1), table.name()));
    }

    /** Whether it matches all that the other pattern can. A star in the other's text is met only by one of its own. */
    boolean covers(TablePattern other) {
        int dot = other.text.indexOf('.');
        return matches(new TableName(other.text.substring(0, Math.max(0, dot)), other.text.substring(dot + 1)), "");
    }

    /** Takes each piece between stars at its first fit, which never needs to backtrack. */
    private static boolean matches(String pattern, String name) {
        String[] pieces = pattern.toLowerCase(Locale.ROOT).split("\\*", -1);
        String rest = name.toLowerCase(Locale.ROOT);
        if (pieces.length == 1) {
            return rest.equals(pieces[0]);
        }
        for (int i = 0; i < pieces.length - 1; i++) {
            int at = rest.indexOf(pieces[i]);
            if (at < 0 || (i == 0 && at > 0)) {
                return false;
            }
            rest = rest.substring(at + pieces[i].length());
        }
        return rest.endsWith(pieces[pieces.length - 1]);
    }

    private static boolean isOwn(TableName table, String ownSchema) {
        return schemaOf(table, ownSchema).equals(ownSchema);
    }

    private static String schemaOf(TableName table, String ownSchema) {
        return table.schema().isEmpty() ? ownSchema : table.schema();
    }
}
