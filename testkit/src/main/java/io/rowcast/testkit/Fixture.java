package io.rowcast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** One test's database, seen as its application sees it. A subclass supplies what differs between engines. */
public abstract class Fixture implements AutoCloseable {
    private final String link;
    private final List<Session> sessions = new CopyOnWriteArrayList<>();

    protected Fixture(String link) {
        this.link = link;
    }

    /** The engine's name in the tables of value cases. */
    public abstract String engine();

    /** The link's settings, as a YAML map on one line. */
    public abstract String settings();

    public abstract String url();

    /** The role to connect as, and its password, for an engine that has them. */
    public Map<String, String> credentials() {
        return Map.of();
    }

    /** The secrets that {@link #settings} refers to. */
    public abstract Map<String, String> environment();

    protected abstract Session connect();

    /** The names of all tables, indexes, triggers and functions, sorted. */
    public abstract List<String> objects();

    /** The column lists of a table's indexes, each as {@code a,b}. */
    public abstract List<String> indexes(String table);

    /** An expression's value in each row, in a form that differs whenever the values do. */
    public abstract List<String> exactly(String expression, String rest);

    /** A FROM item with the numbers from 1 to {@code count} in a column {@code g}. */
    public abstract String series(int count);

    /** The hidden column that tells equal rows apart. */
    public abstract String rowIdentity();

    /** The statement that empties a table in the engine's quickest way. */
    public abstract String truncate(String table);

    /** Adds an application's row trigger that runs one statement, which may use NEW and OLD, after an event. */
    public abstract void addTrigger(String name, String event, String table, String statement);

    /** Adds a trigger that does nothing, which is enough to make Rowcast apply the table's changes in order. */
    public abstract void addIdleTrigger(String table);

    public abstract void dropOneCaptureTrigger(String table);

    /** Keeps others from writing a table until the session is closed. */
    public abstract Session lock(String table);

    /** A session whose settings change how values are written as text and how names are found. */
    public abstract Session openAwkwardly();

    /** Takes a backup, and gives the step that restores it. */
    public abstract Runnable backUp();

    /** A statement for {@link #openAwkwardly}, with any further settings that cannot last for a whole session. */
    public String awkwardly(String statement) {
        return statement;
    }

    public String link() {
        return link;
    }

    /** A further session, which is closed with the fixture at the latest. */
    public Session open() {
        own();
        sessions.add(connect());
        return sessions.get(sessions.size() - 1);
    }

    protected Session own() {
        if (sessions.isEmpty()) {
            sessions.add(connect());
        }
        return sessions.get(0);
    }

    /** Closes every session; the next use connects again. */
    public void disconnect() {
        sessions.forEach(Session::close);
        sessions.clear();
    }

    public void execute(String... statements) {
        own().execute(statements);
    }

    public void transaction(String... statements) {
        own().transaction(statements);
    }

    public List<String> query(String query) {
        return own().rows(query);
    }

    /** The only row of a query. */
    public String value(String query) {
        List<String> rows = query(query);
        assertThat(rows).as(query).hasSize(1);
        return rows.get(0);
    }

    /** All rows of a table, sorted as text. The name is SQL, so quote it if it needs that. */
    public List<String> rows(String table) {
        return query("SELECT * FROM " + table).stream().sorted().toList();
    }

    /** Asserts that a table holds exactly these rows, in any order. */
    public void assertHolds(String table, String... rows) {
        assertThat(rows(table)).as("%s on %s", table, link).containsExactlyInAnyOrder(rows);
    }

    public long count(String table) {
        return Long.parseLong(value("SELECT count(*) FROM " + table));
    }

    public List<String> rowcastObjects() {
        return objects().stream().filter(name -> name.startsWith("rowcast")).toList();
    }

    @Override
    public void close() {
        disconnect();
    }
}
