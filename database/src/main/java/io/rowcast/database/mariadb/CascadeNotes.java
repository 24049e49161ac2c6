package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Table;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The bodies of the two triggers that record what one event on a root table does to one table's rows.
 *
 * <p>Before the root's row changes, its descendants can still be found, so the first trigger notes each one's change
 * under a heading. The statement may yet skip the row, as under IGNORE, so notes count only once the second trigger has
 * confirmed their heading. A row that is reached in several ways is noted once, with the effects of them all. Reads
 * take locks, so they see the newest rows and those stay as read. Each has a LIMIT, or the application's
 * sql_select_limit would cut it short.
 */
final class CascadeNotes {
    private final Cascades.Root root;
    private final List<Cascades.Step> first;
    private final Table table;
    private final CascadeWalk walk;
    private final long capture;
    private final String heading;

    /** {@code variable} names a session variable of their own, by which the first trigger tells the second. */
    CascadeNotes(Cascades.Root root, List<Cascades.Step> steps, Table table, long capture, String variable) {
        this.root = root;
        this.first = steps.stream().filter(step -> step.parent().isRoot()).toList();
        this.table = table;
        this.walk = new CascadeWalk(root.table(), steps, table);
        this.capture = capture;
        this.heading = "@" + variable;
    }

    /** Most rows set off nothing, and are spared the walk. */
    String before() {
        return """
                SET %s = NULL;
                IF @@foreign_key_checks AND (%s) THEN IF %s THEN
                %s%sEND IF; END IF;""".formatted(heading, anyFirst(walk::fires), anyFirst(walk::findsChild), walk.claim(), note());
    }

    String after() {
        // Under IGNORE the trigger fires even for an update that failed, and then the old key is still there.
        String failed = root.event().equals("DELETE")
                ? "FALSE"
                : anyFirst(
                        step -> CaptureObjects.stayed(root.table(), step.key().parentColumns()));
        return """
                IF %1$s IS NOT NULL THEN IF NOT (%2$s) THEN
                    UPDATE rowcast_change SET kind = 'C' WHERE id = %1$s;
                END IF; END IF;""".formatted(heading, failed);
    }

    private String anyFirst(Function<Cascades.Step, String> condition) {
        return first.stream().map(condition).distinct().collect(joining(" OR "));
    }

    /** The keys by which the walk names a table, once for each time. */
    Stream<ForeignKey> openings() {
        return walk.openings();
    }

    /** Warning 1931 says that the session's max_recursive_iterations cut the walk short. */
    private String note() {
        String deleted = walk.ends().stream()
                .filter(Cascades.Effect::deletes)
                .map(walk::has)
                .findFirst()
                .orElse("FALSE");
        String after = walk.ends().stream().allMatch(Cascades.Effect::deletes)
                ? "NULL"
                : "IF(%s, NULL, %s)"
                        .formatted(
                                deleted,
                                Image.of(table.columns().stream()
                                        .map(this::newBytes)
                                        .toList()));
        return """
                BEGIN
                    DECLARE rowcast_deleted boolean;
                    DECLARE rowcast_old, rowcast_new longblob;
                    DECLARE rowcast_rows CURSOR FOR SELECT %1$s AS deleted, %2$s, %3$s
                        FROM %4$s
                        ORDER BY deleted, g.depth DESC LIMIT 18446744073709551615 LOCK IN SHARE MODE;
                    DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
                    DECLARE EXIT HANDLER FOR 1931 %5$s;
                    OPEN rowcast_rows;
                    LOOP
                        FETCH rowcast_rows INTO rowcast_deleted, rowcast_old, rowcast_new;
                        IF %6$s IS NULL THEN
                            %7$s;
                            SET %6$s = last_insert_id();
                        END IF;
                        IF rowcast_deleted THEN
                            %8$s;
                        ELSE
                            %9$s;
                        END IF;
                    END LOOP;
                END;
                """.formatted(
                        deleted,
                        Image.of(table.columns(), "c"),
                        after,
                        walk.rows(),
                        CaptureObjects.record(capture, 'X', "NULL", "NULL", "NULL"),
                        heading,
                        CaptureObjects.record(capture, 'H', "NULL", "NULL", "NULL"),
                        CaptureObjects.record(capture, 'D', "rowcast_old", "NULL", heading),
                        CaptureObjects.record(capture, 'U', "rowcast_old", "rowcast_new", heading));
    }

    private String newBytes(Column column) {
        Codec codec = new Codec(column);
        String bytes = codec.bytesIn("c");
        for (Cascades.Effect end : walk.ends()) {
            String value = end.assigned().get(column.name());
            if (value != null) {
                bytes = "IF(%s, %s, %s)".formatted(walk.has(end), codec.bytes(value), bytes);
            }
        }
        return bytes;
    }
}
