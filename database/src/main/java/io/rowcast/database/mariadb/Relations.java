package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.database.RefusedException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a target's catalog says of the ties between its tables. It is read when first needed, and again on request. */
final class Relations {
    private final Catalog catalog;
    private final MariaErrors errors;
    private final Writes writes;
    private @Nullable List<ForeignKey> keys;
    private @Nullable Set<TableName> referredToFromElsewhere;
    private boolean allVisible;

    Relations(Catalog catalog, MariaErrors errors, Writes writes) {
        this.catalog = catalog;
        this.errors = errors;
        this.writes = writes;
    }

    /** The foreign keys of the database that the link's user may see. */
    List<ForeignKey> keys() {
        if (keys == null) {
            keys = errors.get(catalog::foreignKeys);
        }
        return keys;
    }

    void forgetKeys() {
        keys = null;
    }

    /** Whether the key that a refusal names is among {@link #keys}. */
    boolean explains(RefusedException refusal) {
        String message = String.valueOf(refusal.getMessage()).replace('`', '"').replace("CONSTRAINT", "foreign key");
        return keys().stream().anyMatch(key -> message.contains("foreign key " + Sql.quote(key.name())));
    }

    /** Whether a table of another database refers to this one. That takes a look at every database, so it is asked once. */
    boolean isReferredToFromElsewhere(TableName table) {
        if (referredToFromElsewhere == null) {
            referredToFromElsewhere = Set.copyOf(writes.query("""
                    SELECT referenced_table_name FROM information_schema.key_column_usage
                    WHERE referenced_table_schema = database() AND table_schema <> database()""", row -> TableName.of(row.getString(1))));
        }
        return referredToFromElsewhere.contains(table);
    }

    /** If not, a table that the user cannot see may have a key that {@link #keys} lacks. */
    boolean areAllVisible() {
        allVisible = allVisible || errors.get(catalog::seesEveryTable);
        return allVisible;
    }

    /** The tables that have the user's triggers. */
    Set<TableName> triggered() {
        return errors.get(catalog::triggers).stream()
                .filter(trigger -> !trigger.isOwn())
                .map(Catalog.Trigger::table)
                .collect(toSet());
    }
}
