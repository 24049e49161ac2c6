package io.rowcast.testkit;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;

/** A SQLite file in WAL mode, used by an application that turns foreign keys on. */
public final class SqliteFixture extends Fixture {
    private final Path file;

    public SqliteFixture(String link, Path file) {
        super(link);
        this.file = file;
        execute("PRAGMA journal_mode = WAL");
    }

    @Override
    public String url() {
        return "jdbc:sqlite:" + file;
    }

    /** Runs SQL in the sqlite3 program, with its default settings, and gives what it printed. */
    public String client(String sql) {
        return Programs.run(new ProcessBuilder("sqlite3", "-bail", "-cmd", ".timeout 60000", file.toString(), sql));
    }

    @Override
    public String engine() {
        return "sqlite";
    }

    @Override
    public String settings() {
        return "{url: \"" + url() + "\"}";
    }

    @Override
    public Map<String, String> environment() {
        return Map.of();
    }

    @Override
    protected Session connect() {
        Session session = new Session(() -> DriverManager.getConnection(url()));
        session.execute("PRAGMA busy_timeout = 60000", "PRAGMA foreign_keys = ON", "PRAGMA synchronous = OFF");
        return session;
    }

    @Override
    public List<String> objects() {
        return query("SELECT name FROM sqlite_master WHERE name NOT GLOB 'sqlite_*' ORDER BY name");
    }

    @Override
    public List<String> indexes(String table) {
        return query("""
                SELECT group_concat(part.name, ',' ORDER BY part.seqno)
                FROM pragma_index_list('%s') whole, pragma_index_info(whole.name) part
                GROUP BY whole.name""".formatted(table));
    }

    /** Text is read as bytes, since the driver would hide malformed text. */
    @Override
    public List<String> exactly(String expression, String rest) {
        String query = "SELECT typeof(%1$s), %1$s, hex(%1$s) %2$s".formatted(expression, rest);
        return own().read(query, row -> switch (row.getString(1)) {
            case "real" -> "real " + row.getDouble(2);
            case "blob" -> "blob " + row.getString(3);
            default -> row.getString(1) + " " + row.getString(2) + " " + row.getString(3);
        });
    }

    @Override
    public String series(int count) {
        return "(WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < " + count
                + ") SELECT g FROM s)";
    }

    @Override
    public String rowIdentity() {
        return "rowid";
    }

    @Override
    public String truncate(String table) {
        return "DELETE FROM " + table;
    }

    @Override
    public void addTrigger(String name, String event, String table, String statement) {
        execute("CREATE TRIGGER %s AFTER %s ON %s BEGIN %s; END".formatted(name, event, table, statement));
    }

    @Override
    public void addIdleTrigger(String table) {
        for (String event : List.of("INSERT", "UPDATE", "DELETE")) {
            addTrigger("idle_" + table + "_" + event, event, table, "SELECT 1");
        }
    }

    @Override
    public void dropOneCaptureTrigger(String table) {
        execute(value("""
                SELECT format('DROP TRIGGER "%%w"', name) FROM sqlite_master
                WHERE type = 'trigger' AND tbl_name = '%s' AND name GLOB 'rowcast*' ORDER BY name LIMIT 1""".formatted(table)));
    }

    @Override
    public Session lock(String table) {
        Session session = open();
        session.execute("BEGIN IMMEDIATE");
        return session;
    }

    @Override
    public Session openAwkwardly() {
        Session session = open();
        session.execute(
                "PRAGMA recursive_triggers = ON",
                "PRAGMA reverse_unordered_selects = ON",
                "PRAGMA trusted_schema = OFF");
        return session;
    }

    @Override
    public Runnable backUp() {
        String backup = "'" + file + ".backup'";
        client(".backup " + backup);
        return () -> {
            disconnect();
            client(".restore " + backup);
        };
    }
}
