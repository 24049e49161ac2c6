package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The DDL of trigger capture. */
final class CaptureObjects {
    static final int FORMAT = 1;
    static final String CAPTURE = "rowcast_capture";
    static final String CHANGE = "rowcast_change";

    private static final String SEQUENCE = "rowcast_change_id";
    private static final String ON_ROW = "rowcast_on_row";
    private static final String ON_PARTITION_ROW = "rowcast_on_partition_row";
    private static final String ON_INSERT = "rowcast_on_insert";
    private static final String ON_TRUNCATE = "rowcast_on_truncate";

    /**
     * One row of the change table holds a statement's inserts when their text is small, and otherwise a run of them.
     * The texts are simply joined, since a row's text shows where it ends. A single row, which is the usual case, is spared the cursor.
     */
    private static final String INSERT_BODY = """
            DECLARE
                image text;
                images text[] := '{}';
                size bigint := 0;
            BEGIN
                INSERT INTO {change} (relid, operation, after)
                SELECT TG_RELID, 'I', line FROM (SELECT textin(record_out(ROW(inserted.*))) FROM inserted) alone (line)
                WHERE NOT EXISTS (SELECT FROM inserted OFFSET 1);
                IF FOUND THEN
                    RETURN NULL;
                END IF;
                FOR image IN SELECT textin(record_out(ROW(inserted.*))) FROM inserted LOOP
                    IF size + octet_length(image) > 500000 AND size > 0 THEN
                        INSERT INTO {change} (relid, operation, row_count, after)
                        VALUES (TG_RELID, 'I', cardinality(images), array_to_string(images, ''));
                        images := '{}';
                        size := 0;
                    END IF;
                    images := array_append(images, image);
                    size := size + octet_length(image);
                END LOOP;
                IF size > 0 THEN
                    INSERT INTO {change} (relid, operation, row_count, after)
                    VALUES (TG_RELID, 'I', cardinality(images), array_to_string(images, ''));
                END IF;
                RETURN NULL;
            END""";

    private static final String ROW_BODY = """
            BEGIN
                INSERT INTO {change} (relid, operation, before, after)
                VALUES (TG_RELID, TG_OP::"char", textin(record_out(OLD)), textin(record_out(NEW)));
                RETURN NULL;
            END""";

    /**
     * In place of an old image, an insert has the number of the command that made it, by which a move between partitions is
     * told. The row no longer shows that number once it has been changed again.
     */
    private static final String PARTITION_ROW_BODY = """
            BEGIN
                IF TG_OP = 'INSERT' THEN
                    INSERT INTO {change} (relid, operation, before, after)
                    VALUES (TG_RELID, 'I', CASE WHEN NEW.xmax = '0' THEN NEW.cmin::text END, textin(record_out(NEW)));
                ELSE
                    INSERT INTO {change} (relid, operation, before, after)
                    VALUES (TG_RELID, TG_OP::"char", textin(record_out(OLD)), textin(record_out(NEW)));
                END IF;
                RETURN NULL;
            END""";

    /**
     * Truncating a table fires its own trigger and then each partition's, which a flag silences until the statement
     * ends. A partition truncated alone is recorded as deletes, unless an older snapshot might hide some of its rows:
     * then it is marked as lost.
     */
    private static final String TRUNCATE_BODY = """
            DECLARE
                flag text := 'rowcast.truncating_' || split_part(TG_NAME, '_', 2) || '_' || TG_ARGV[0];
            BEGIN
                IF TG_WHEN = 'AFTER' THEN
                    PERFORM set_config(flag, '', true);
                ELSIF TG_RELID = TG_ARGV[0]::oid THEN
                    INSERT INTO {change} (relid, operation) VALUES (TG_RELID, 'T');
                    PERFORM set_config(flag, 'on', true);
                ELSIF current_setting(flag, true) = 'on' THEN
                    NULL;
                ELSIF current_setting('transaction_isolation') = 'read committed'
                        AND has_table_privilege(TG_RELID, 'SELECT') AND NOT row_security_active(TG_RELID) THEN
                    EXECUTE format('INSERT INTO %s (relid, operation, before)
                                    SELECT $1, ''D'', textin(record_out(ROW(gone.*))) FROM ONLY %s gone',
                                   {change literal}, TG_RELID::regclass) USING TG_RELID;
                ELSE
                    INSERT INTO {change} (relid, operation) VALUES (TG_RELID, 'X');
                END IF;
                RETURN NULL;
            END""";

    private final Server server;

    CaptureObjects(Server server) {
        this.server = server;
    }

    /** Begins the name of each trigger. Captures in different schemas may follow the same table. */
    static String triggerPrefix(Server server) {
        return "rowcast_" + HexFormat.of().toHexDigits(server.schema().hashCode()) + "_";
    }

    List<String> install() {
        String changes = server.own(CHANGE);
        return List.of(
                """
                CREATE TABLE %s (
                    format integer PRIMARY KEY, epoch text NOT NULL, drained bigint NOT NULL, purged bigint NOT NULL)""".formatted(server.own(CAPTURE)),
                "CREATE SEQUENCE " + server.own(SEQUENCE),
                """
                CREATE TABLE %s (
                    id bigint DEFAULT nextval(%s), xid xid8 DEFAULT pg_current_xact_id(),
                    at timestamptz DEFAULT statement_timestamp(), relid oid, depth integer DEFAULT pg_trigger_depth(),
                    row_count integer DEFAULT 1, operation "char", before text, after text)
                    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000)""".formatted(changes, Server.literal(server.own(SEQUENCE))),
                "ALTER TABLE " + changes + " ALTER before SET STORAGE EXTERNAL, ALTER after SET STORAGE EXTERNAL",
                "CREATE INDEX rowcast_change_xid ON " + changes + " (xid)",
                "INSERT INTO " + changes + " (xid, row_count) VALUES ('1', 0)",
                function(ON_ROW, ROW_BODY),
                function(ON_INSERT, INSERT_BODY),
                function(ON_TRUNCATE, TRUNCATE_BODY),
                revoke(ON_ROW, ON_INSERT, ON_TRUNCATE));
    }

    private String revoke(String... functions) {
        return "REVOKE ALL ON FUNCTION " + functions(functions) + " FROM PUBLIC";
    }

    /** Default privileges may have let others read the change table, and with it the rows of every captured table. */
    List<String> revokeGrants(Connection connection) throws SQLException {
        return Sql.list(connection, """
                SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', oid::regclass,
                                       CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
                FROM pg_class, aclexplode(relacl) WHERE oid = ?::regclass AND grantee <> relowner""", row -> row.getString(1), server.own(CHANGE));
    }

    /** A definer's function, so that the application needs no privilege, with every setting that shapes text pinned. */
    private String function(String name, String body) {
        String changes = server.own(CHANGE);
        String code = Stream.of(body.split("\\{change}", -1))
                .map(part -> part.replace("{change literal}", Server.literal(changes)))
                .collect(joining(changes));
        String quote = "$body$";
        while (code.contains(quote)) {
            quote = quote.replace("y$", "yy$");
        }
        return """
                CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
                SET search_path = pg_catalog, pg_temp SET %s
                AS %s
                %s%s""".formatted(server.own(name), String.join(" SET ", Server.OUTPUT_SETTINGS), quote, code, quote);
    }

    private String functions(String... names) {
        return Stream.of(names).map(name -> server.own(name) + "()").collect(joining(", "));
    }

    /** Dropping the functions drops their triggers. */
    List<String> uninstall() {
        return List.of(
                "DROP FUNCTION IF EXISTS " + functions(ON_ROW, ON_PARTITION_ROW, ON_INSERT, ON_TRUNCATE) + " CASCADE",
                "DROP TABLE IF EXISTS " + server.own(CHANGE) + ", " + server.own(CAPTURE),
                "DROP SEQUENCE IF EXISTS " + server.own(SEQUENCE));
    }

    /**
     * Row-level triggers are the cheapest for single rows, and a statement-level one for bulk inserts. That one misses
     * statements aimed at a partition, and a subscription's writes, so there inserts are recorded row by row too.
     */
    List<String> triggers(TableShape shape) {
        TableShape.Part root = shape.root();
        List<String> statements = new ArrayList<>();
        if (root.partitioned()) {
            statements.add(function(ON_PARTITION_ROW, PARTITION_ROW_BODY));
            statements.add(revoke(ON_PARTITION_ROW));
        }
        if (root.partitioned() || root.partition()) {
            String function = root.partitioned() ? ON_PARTITION_ROW : ON_ROW;
            statements.addAll(
                    trigger(root, "row", "AFTER INSERT OR UPDATE OR DELETE", "FOR EACH ROW", function, "", "ALWAYS"));
        } else {
            statements.addAll(trigger(root, "row", "AFTER UPDATE OR DELETE", "FOR EACH ROW", ON_ROW, "", "ALWAYS"));
            statements.addAll(
                    trigger(root, "insert", "AFTER INSERT", "REFERENCING NEW TABLE inserted", ON_INSERT, "", ""));
            statements.addAll(trigger(root, "replica", "AFTER INSERT", "FOR EACH ROW", ON_ROW, "", "REPLICA"));
        }
        if (root.partitioned()) {
            statements.addAll(trigger(
                    root,
                    "truncated",
                    "AFTER TRUNCATE",
                    "FOR EACH STATEMENT",
                    ON_TRUNCATE,
                    "'" + root.oid() + "'",
                    "ALWAYS"));
        }
        shape.parts().forEach(part -> statements.addAll(truncateTrigger(root, part)));
        return statements;
    }

    /** Partitions inherit only row-level triggers, so each needs this one. */
    List<String> truncateTrigger(TableShape.Part root, TableShape.Part part) {
        return trigger(
                part,
                "truncate",
                "BEFORE TRUNCATE",
                "FOR EACH STATEMENT",
                ON_TRUNCATE,
                "'" + root.oid() + "'",
                "ALWAYS");
    }

    private List<String> trigger(
            TableShape.Part part,
            String suffix,
            String events,
            String level,
            String function,
            String argument,
            String firing) {
        String name = Sql.quote(triggerPrefix(server) + suffix);
        String create = "CREATE TRIGGER %s %s ON %s %s EXECUTE FUNCTION %s(%s)"
                .formatted(name, events, part.sql(), level, server.own(function), argument);
        return firing.isEmpty()
                ? List.of(create)
                : List.of(create, "ALTER TABLE " + part.sql() + " ENABLE " + firing + " TRIGGER " + name);
    }

    /** Drops this capture's triggers from these tables, under whatever names they now have. */
    List<String> dropTriggers(Connection connection, List<Long> tables) throws SQLException {
        return Sql.list(connection, """
                SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
                WHERE tgrelid = ANY (?::oid[]) AND starts_with(tgname, ?) AND tgparentid = 0""", row -> row.getString(1), tables.toArray(Long[]::new), triggerPrefix(server));
    }

    /** A table or partition with triggers of this capture. {@code rows} is it as the subject of a statement. */
    record Carrier(long oid, String name, String rows, boolean owned) {}

    /** Partitioned tables come first: while one has its row trigger, its partitions need theirs for truncates. */
    List<Carrier> carriers(Connection connection) throws SQLException {
        return Sql.list(
                connection,
                """
                SELECT oid, relname, CASE relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || oid::regclass,
                       pg_has_role(relowner, 'USAGE')
                FROM pg_class WHERE oid IN (SELECT tgrelid FROM pg_trigger WHERE starts_with(tgname, ?) AND tgparentid = 0)
                ORDER BY relispartition, oid""",
                row -> new Carrier(row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4)),
                triggerPrefix(server));
    }
}
