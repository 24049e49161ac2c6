package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The SQL of the change table, and of the triggers that capture one table.
 *
 * <p>A change's kind is {@code I}, {@code U} or {@code D}; {@code H} for the heading of a cascade's changes and
 * {@code C} once that is confirmed; or {@code X} where a trigger no longer fits its tables.
 */
final class CaptureObjects {
    static final String CHANGE = "rowcast_change";
    static final String CAPTURE = "rowcast_capture";
    static final int FORMAT = 1;
    /** A trigger keeps the mode that it was made in. In a strict one, a mere warning would fail the application's write. */
    static final String MODE = "SET sql_mode = '" + Server.QUOTING + ",NO_ENGINE_SUBSTITUTION'";

    private final Table table;
    private final Cascades cascades;
    private final long capture;

    /** {@code capture} is the random number by which these triggers' changes are told from all others. */
    CaptureObjects(Table table, Cascades cascades, long capture) {
        this.table = table;
        this.cascades = cascades;
        this.capture = capture;
    }

    /** Each can be repeated, and the last makes the capture exist. The change with id 1 stays for good. */
    static List<String> install(String epoch) {
        return List.of(
                """
                CREATE TABLE IF NOT EXISTS rowcast_change (
                    id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY, capture bigint NOT NULL, kind binary(1) NOT NULL,
                    old_row longblob, new_row longblob, heading bigint, at_millis bigint NOT NULL
                ) ENGINE = InnoDB""",
                "INSERT IGNORE INTO rowcast_change (id, capture, kind, at_millis) VALUES (1, 0, 'H', 0)",
                """
                CREATE TABLE IF NOT EXISTS rowcast_capture (
                    format integer NOT NULL, epoch varchar(100) NOT NULL PRIMARY KEY, drain bigint NOT NULL, purged bigint NOT NULL
                ) ENGINE = InnoDB SELECT %s AS format, %s AS epoch, 0 AS drain, 0 AS purged""".formatted(FORMAT, Codec.quoted(epoch)));
    }

    /** How the names begin of all triggers that are there for a table's sake. */
    static String prefix(TableName table) {
        return "rowcast_" + Server.digest(table.name()) + "_";
    }

    /** How those of one set begin. */
    static String prefix(TableName table, long capture) {
        return prefix(table) + Long.toHexString(capture) + "_";
    }

    /** Deletes are captured first and inserts last, so that a row captured meanwhile is never left behind. */
    List<String> triggers(List<Catalog.Trigger> present, List<String> selfUpdating) {
        List<String> triggers = new ArrayList<>();
        cascades.steps().forEach((root, steps) -> {
            CascadeNotes notes = new CascadeNotes(root, steps, table, capture, name(triggers.size()));
            triggers.add(trigger(triggers.size(), "AFTER " + root.event(), root.table(), notes.after(), present));
            triggers.add(trigger(triggers.size(), "BEFORE " + root.event(), root.table(), notes.before(), present));
        });
        String before = Image.of(table.columns(), "OLD");
        String after = Image.of(table.columns(), "NEW");
        String delete = record(capture, 'D', before, "NULL", "NULL") + ";";
        IdleUpdates idle = new IdleUpdates(table, capture, selfUpdating);
        String update = "%sIF NOT (%s%s) THEN\n    %s;\nEND IF;"
                .formatted(
                        idle.look(updateFailed()),
                        updateFailed(),
                        idle.orIsIdle(),
                        record(capture, 'U', before, after, "NULL"));
        String insert = record(capture, 'I', "NULL", after, "NULL") + ";";
        triggers.add(trigger(triggers.size(), "AFTER DELETE", table, delete, present));
        triggers.add(trigger(triggers.size(), "AFTER UPDATE", table, update, present));
        triggers.add(trigger(triggers.size(), "AFTER INSERT", table, insert, present));
        return triggers;
    }

    private String name(int number) {
        return prefix(table.name(), capture) + number;
    }

    /**
     * It fires next to the row's change, with none of the application's triggers between. A column, table or key that
     * has gone (errors 1054, 1146 and 1176) is recorded, and the application's write goes on.
     */
    private String trigger(int number, String moment, Table on, String body, List<Catalog.Trigger> present) {
        String order = present.stream()
                .filter(other -> moment.startsWith("AFTER") && !other.isOwn())
                .filter(other ->
                        other.table().equals(on.name()) && other.moment().equals(moment))
                .findFirst()
                .map(first -> " PRECEDES " + Sql.quote(first.name()))
                .orElse("");
        return """
                CREATE TRIGGER %s %s ON %s FOR EACH ROW%s BEGIN
                DECLARE EXIT HANDLER FOR 1054, 1146, 1176 %s;
                %s
                END""".formatted(
                name(number), moment, Server.sql(on.name()), order, record(capture, 'X', "NULL", "NULL", "NULL"), body);
    }

    static String record(long capture, char kind, String before, String after, String heading) {
        return """
                INSERT INTO rowcast_change (capture, kind, old_row, new_row, heading, at_millis)
                    VALUES (%s, '%s', %s, %s, %s, timestampdiff(MICROSECOND, '1970-01-01', utc_timestamp(3)) DIV 1000)""".formatted(capture, kind, before, after, heading);
    }

    /**
     * Under IGNORE, an update that a unique or foreign key refused still fires the trigger. With a key, the old row is
     * then still there as it was. Without one, an old unique value is, or else the new row is not. What
     * leaves neither sign is for {@link UniqueValues}.
     */
    private String updateFailed() {
        List<String> stored = Witness.storedColumns(table);
        if (!table.key().isEmpty()) {
            // An update that seems to change nothing may have changed a column that was added since.
            return "NOT (%s) AND %s"
                    .formatted(
                            same(table, stored, "OLD", "NEW"),
                            exists(table, alike(table.key(), "t", "OLD") + " AND " + same(table, stored, "t", "OLD")));
        }
        StringJoiner signs = new StringJoiner(" OR ").setEmptyValue("FALSE");
        Cascades.uniqueKeys(table).forEach(columns -> signs.add(stayed(table, columns)));
        Stream.concat(Cascades.uniqueKeys(table), table.foreignKeys().stream().map(ForeignKey::columns))
                .forEach(columns -> signs.add("NOT (%s) AND NOT %s"
                        .formatted(
                                same(table, columns, "OLD", "NEW"),
                                exists(
                                        table,
                                        alike(columns, "t", "NEW") + " AND " + same(table, stored, "t", "NEW")))));
        return signs.toString();
    }

    /** Whether unique columns were to change, and yet a row has their old values. */
    static String stayed(Table table, List<String> columns) {
        String found = columns.stream()
                .map(name -> Server.of("t", name) + " = " + Server.of("OLD", name))
                .collect(joining(" AND "));
        return "NOT (%s) AND %s"
                .formatted(
                        same(table, columns, "OLD", "NEW"),
                        exists(table, found + " AND " + same(table, columns, "t", "OLD")));
    }

    private static String exists(Table table, String condition) {
        return "EXISTS (SELECT 1 FROM " + Server.sql(table.name()) + " t WHERE " + condition + " LOCK IN SHARE MODE)";
    }

    /** Equal as an index sees it. */
    static String alike(List<String> columns, String one, String other) {
        return columns.stream()
                .map(name -> Server.of(one, name) + " <=> " + Server.of(other, name))
                .collect(joining(" AND "));
    }

    static String same(Table table, List<String> columns, String one, String other) {
        return Codec.of(columns.stream().map(table::column).toList()).stream()
                .map(codec -> codec.bytesIn(one) + " <=> " + codec.bytesIn(other))
                .collect(joining(" AND "));
    }
}
