package io.rowcast.database.mariadb;

import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Makes triggers, and replaces them under live writes.
 *
 * <p>Dropping a trigger and creating it again would miss the writes between. So a second set, with a capture number of
 * its own, is made beside the first, and for a while both record. Creating a trigger waits for the table's writers, so
 * a transaction that the next drain's snapshot does not see is recorded whole by the second set. That drain takes the
 * first set's changes, and seals the second's mark. Whenever a kill comes, the journal's mark names a complete set, and
 * any other is dropped.
 */
final class Renewal {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Server server;
    private final Catalog catalog;
    private final Map<TableName, Mark> successors = new HashMap<>();

    Renewal(Server server, Catalog catalog) {
        this.server = server;
        this.catalog = catalog;
    }

    /** Makes a set of triggers, in place of those that are {@code spare}. */
    Mark create(Standing standing, Predicate<Catalog.Trigger> spare) throws SQLException {
        // The server creates a trigger that may not read its tables, and then fails the application's writes.
        Privileges.requireOnAll(server, standing.triggered(), Privileges.FOR_TRIGGERS);
        List<Catalog.Trigger> present = catalog.triggers(standing.triggered());
        drop(present.stream().filter(spare).toList());
        long capture = RANDOM.nextLong(1, 1L << 52);
        server.define(Stream.concat(
                        Stream.of(CaptureObjects.MODE),
                        standing
                                .objects(capture)
                                .triggers(present, catalog.selfUpdating(standing.tableName()))
                                .stream())
                .toList());
        PreparedWrites.requireNone(server, standing.tableName());
        return standing.mark(capture, catalog.triggers(standing.triggered()));
    }

    void drop(List<Catalog.Trigger> triggers) {
        if (!triggers.isEmpty()) {
            server.define(triggers.stream()
                    .map(trigger -> "DROP TRIGGER IF EXISTS " + Sql.quote(trigger.name()))
                    .toList());
        }
    }

    void renew(Inspection inspection) throws SQLException {
        for (Comparisons.Sound table : inspection.sound()) {
            if (isDue(inspection, table)) {
                successors.remove(table.table().name());
                drop(inspection.spareTriggers(table));
                if (table.outdated()) {
                    successors.put(table.table().name(), create(table.standing(), trigger -> false));
                }
            }
        }
    }

    boolean isDue(Inspection inspection, Comparisons.Sound table) {
        return table.outdated()
                ? markAfter(inspection, table).isEmpty()
                : !inspection.spareTriggers(table).isEmpty();
    }

    /** The mark of the triggers that are right for a table, if there are any. */
    Optional<Mark> markAfter(Inspection inspection, Comparisons.Sound table) {
        return table.outdated()
                ? Optional.ofNullable(successors.get(table.table().name())).filter(mark -> inspection.fits(table, mark))
                : Optional.of(table.mark());
    }
}
