package io.rowcast.database.sqlite;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Names;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts right the old images of one table whose own BEFORE trigger may update the row in hand. SQLite reads OLD ahead of
 * those triggers and never again, so the change that set one off is recorded as if that update had not been.
 */
final class StaleImages {
    private static final Pattern AFTER = Pattern.compile("\\b(after|instead)\\b");
    private static final Pattern OF_OLD_ROW = Pattern.compile("\\b(update|delete)\\b");

    private final Table table;
    private final int[] key;

    /** The hashes of the images that the latest row has had in this millisecond. */
    private final Set<Long> former = new HashSet<>();

    private @Nullable Row latest;
    private long latestMillis;

    StaleImages(Table table) {
        this.table = table;
        this.key = table.positions(table.key());
    }

    static boolean mayArise(Table table, SchemaEntries schema) {
        return schema.triggersOn(table.name().name()).stream()
                .filter(trigger -> !trigger.isOwn())
                .map(trigger -> Names.smallAscii(trigger.sql()).split("\\bbegin\\b", 2)[0])
                .anyMatch(head ->
                        OF_OLD_ROW.matcher(head).find() && !AFTER.matcher(head).find());
    }

    Change corrected(Change change, long millis) {
        Row before = Images.before(change);
        Row after = Images.after(change);
        Row known = latest;
        Change right = change;
        if (before == null
                || known == null
                || millis != latestMillis
                || key.length == 0
                || !known.sameAt(key, before)) {
            former.clear();
        } else if (former.contains(before.hash(0))) {
            right = after == null ? new Change.Delete(table, known) : new Change.Update(table, known, after);
        }
        if (before != null) {
            former.add(before.hash(0));
        }
        latest = after;
        latestMillis = millis;
        return right;
    }
}
