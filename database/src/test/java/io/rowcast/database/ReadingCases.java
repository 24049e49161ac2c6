package io.rowcast.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.core.role.Snapshot.Among;
import io.rowcast.core.role.Snapshot.Range;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What comparing and cutover need of every engine. */
abstract class ReadingCases {
    static final String AWKWARD = "o'k \\ ? \"é😀\"\t%";
    static final Counter.Given NONE_GIVEN = (table, column) -> null;

    @TempDir
    Path folder;

    Fixture fixture;
    Database database;

    /** A column's type, and different values of it as SQL. */
    record Key(String type, List<String> values) {
        Key(String type, String... values) {
            this(type, List.of(values));
        }
    }

    abstract Engine engine();

    abstract List<Key> keys();

    /** Fills a table of two whole numbers and a text. */
    String fill(String table, int rows) {
        return "INSERT INTO " + table + " SELECT g, 7, 'k' || g FROM " + fixture.series(rows);
    }

    @BeforeEach
    void open() {
        fixture = engine().create("shop", folder);
        fixture.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, n integer, name varchar(20))",
                "INSERT INTO t VALUES (1, 10, 'a'), (2, 10, NULL), (3, 20, 'c'), (4, NULL, NULL), (5, 30, 'e')");
        database = connect(
                fixture.url(),
                fixture.credentials().get("user"),
                fixture.credentials().get("password"));
    }

    Database connect(String url, String user, String password) {
        return Databases.open(new DatabaseSettings("shop", url, user, password, null, folder));
    }

    @AfterEach
    void close() {
        database.close();
        fixture.close();
    }

    Table table(String name) {
        TableName local = database.localName(TableName.of(name));
        return database.describe(List.of(local)).get(local);
    }

    static List<Row> rows(RowReader.Scan scan) {
        try (scan) {
            return Stream.generate(scan::next).takeWhile(Objects::nonNull).toList();
        }
    }

    /** A number or text in its column's text form. */
    static String text(Column column, Object value) {
        return value == null
                ? null
                : column.type().encode(value instanceof Integer whole ? (Object) whole.longValue() : value);
    }

    /** The first column of the selected rows, or with null of all. */
    static List<String> ids(Snapshot snapshot, Table table, Snapshot.Selection selection) {
        List<Column> id = table.columns().subList(0, 1);
        return rows(selection == null ? snapshot.scan(table, id) : snapshot.scan(table, id, selection)).stream()
                .map(row -> id.get(0).type().show(row.fields().text(0)))
                .sorted()
                .toList();
    }

    @Test
    void snapshotIsTakenOnOpeningAndPassesToAnotherThread() {
        fixture.execute("CREATE TABLE u (id integer)", "INSERT INTO u VALUES (1)", "CREATE VIEW v AS SELECT id FROM u");
        List<Table> tables = List.of(table("t"), table("v"));
        try (Snapshot snapshot = database.openSnapshot(tables)) {
            fixture.execute("DELETE FROM t", "INSERT INTO u VALUES (2)");
            assertThat(CompletableFuture.supplyAsync(() -> tables.stream()
                                    .map(table -> ids(snapshot, table, null))
                                    .toList())
                            .join())
                    .containsExactly(List.of("1", "2", "3", "4", "5"), List.of("1"));
            assertThat(snapshot.estimateRows(tables.get(1))).isNotNegative();
        }
        try (Snapshot snapshot = database.openSnapshot(tables)) {
            assertThat(ids(snapshot, tables.get(0), null)).isEmpty();
            assertThat(snapshot.highest(tables.get(0), tables.get(0).columns().get(0)))
                    .isEmpty();
        }
        assertThat(fixture.rowcastObjects()).isEmpty();
    }

    @Test
    void selectsByValuesAndRanges() {
        Table t = table("t");
        Column n = t.columns().get(1);
        Column name = t.columns().get(2);
        try (Snapshot snapshot = database.openSnapshot(List.of(t))) {
            Row first = Row.of(text(n, 10), text(name, "a"));
            List<Row> wanted = List.of(
                    first, Row.of(text(n, 10), null), Row.of(null, null), first, Row.of(text(n, 20), text(name, "e")));
            assertThat(ids(snapshot, t, new Among(List.of(n, name), wanted))).containsExactly("1", "2", "4");
            assertThat(ids(snapshot, t, new Among(List.of(n), List.of()))).isEmpty();
            List<Row> unfit = Stream.of("", "x", "20.4", "99999999999", "1 OR 1 = 1", "\0", text(n, 30))
                    .map(Row::of)
                    .toList();
            assertThat(ids(snapshot, t, new Among(List.of(n), unfit))).containsExactly("5");
            assertThat(ids(snapshot, t, new Among(List.of(n), unfit.subList(0, 2))))
                    .isEmpty();

            assertThat(ids(snapshot, t, new Range(n, null, null))).containsExactly("1", "2", "3", "5");
            assertThat(ids(snapshot, t, new Range(n, text(n, 10), text(n, 30)))).containsExactly("1", "2", "3");
            assertThat(snapshot.highest(t, n)).contains(text(n, 30));
            assertThat(IntStream.range(0, 6)
                            .mapToObj(rows -> snapshot.boundary(t, n, null, rows)
                                    .map(n.type()::show)
                                    .orElse("none")))
                    .containsExactly("10", "20", "20", "30", "none", "none");
            assertThat(snapshot.boundary(t, n, text(n, 11), 1)).contains(text(n, 30));
            assertThatThrownBy(() -> ids(snapshot, t, new Range(n, "x", null))).hasMessageContaining("not of its type");
        }
    }

    @Test
    void everyValueFindsItsOwnRowAndChunksCoverTheTable() {
        List<Key> keys = new ArrayList<>(keys());
        keys.add(new Key("varchar(30)", "''", "'" + AWKWARD.replace("'", "''") + "'", "'NULL'"));
        keys.add(new Key("char(4)", "'a'", "' b'"));
        keys.add(new Key("bigint", "-9223372036854775807", "9007199254740993", "9007199254740992"));
        keys.add(new Key("decimal(20,4)", "1.5", "-0.0001"));
        keys.add(new Key("double precision", "0.1e0", "1e300"));
        keys.add(new Key("boolean", "true", "false"));
        keys.add(new Key("date", "'1999-12-31'", "'2024-02-29'"));
        SoftAssertions.assertSoftly(softly -> {
            for (int i = 0; i < keys.size(); i++) {
                Key key = keys.get(i);
                fixture.execute("CREATE TABLE k%d (id integer, \"k ?\" %s, UNIQUE (id))".formatted(i, key.type()));
                for (int id = 0; id < key.values().size(); id++) {
                    fixture.execute("INSERT INTO k%d VALUES (%d, %s)"
                            .formatted(i, id, key.values().get(id)));
                }
                Table table = table("k" + i);
                softly.assertThatCode(() -> assertFound(table, key.values().size()))
                        .as(key.type())
                        .doesNotThrowAnyException();
            }
        });
    }

    private void assertFound(Table table, int count) {
        Column key = table.columns().get(1);
        try (Snapshot snapshot = database.openSnapshot(List.of(table));
                TargetSession target = database.openTarget()) {
            List<Row> all = rows(snapshot.scan(table, table.columns()));
            assertThat(all)
                    .hasSize(count)
                    .containsExactlyInAnyOrderElementsOf(rows(target.scan(table, table.columns())));
            for (Row row : all) {
                assertThat(rows(snapshot.scan(
                                table, table.columns(), new Among(List.of(key), List.of(row.project(new int[] {1}))))))
                        .containsExactly(row);
            }
            assertThat(rows(snapshot.scan(table, table.columns(), new Among(table.columns(), all))))
                    .containsExactlyInAnyOrderElementsOf(all);
            assertThat(ids(snapshot, table, new Among(List.of(key), List.of(Row.of("tno such 😀 value")))))
                    .isEmpty();
            List<Row> chunks = new ArrayList<>();
            String from = null;
            for (int chunk = 0; chunk < count; chunk++) {
                String below = snapshot.boundary(table, key, from, 1).orElse(null);
                chunks.addAll(rows(snapshot.scan(table, table.columns(), new Range(key, from, below))));
                assertThat(chunks).hasSize(chunk + 1);
                from = below;
            }
            assertThat(chunks).containsExactlyInAnyOrderElementsOf(all);
            assertThat(snapshot.highest(table, key))
                    .contains(chunks.get(count - 1).fields().text(1));
        }
    }

    @Test
    void describesViewsButNeitherCapturesNorWritesThem() {
        fixture.execute("CREATE VIEW v AS SELECT id, name FROM t");
        Table view = table("v");
        assertThat(database.viewNames()).containsExactly(view.name());
        assertThat(database.tableNames()).containsExactly(table("t").name());
        assertThat(view.key()).isEmpty();
        assertThat(view.columns()).hasSize(2).allMatch(Column::nullable);
        assertThat(database.checkReadable(List.of(view, table("t")))).isEmpty();
        assertThat(database.checkTarget(List.of(view), List.of()))
                .singleElement()
                .asString()
                .contains(view.name() + " exists, but is not a table");
        assertThat(database.triggers().check(List.of(view)))
                .singleElement()
                .asString()
                .contains("`capture: none`");
        try (Snapshot snapshot = database.openSnapshot(List.of(view))) {
            Column name = view.columns().get(1);
            assertThat(ids(snapshot, view, new Among(List.of(name), List.of(Row.of(text(name, "c"))))))
                    .containsExactly("3");
        }
    }

    @Test
    void findsAThousandKeysAndDeletesInBatches() {

        fixture.execute(
                "CREATE TABLE log (id integer, n integer, name varchar(20), PRIMARY KEY (n, name), UNIQUE (id))",
                fill("log", 11_000));
        Table log = table("log");
        Column id = log.columns().get(0);
        List<Column> key = log.columns().subList(1, 3);
        List<Row> keys = IntStream.rangeClosed(1, Among.MOST_VALUES)
                .mapToObj(i -> Row.of(text(key.get(0), 7), text(key.get(1), "k" + i * 10)))
                .toList();
        try (Snapshot snapshot = database.openSnapshot(List.of(log))) {
            assertThat(ids(snapshot, log, new Among(key, keys))).hasSize(Among.MOST_VALUES);
        }
        assertThat(database.deleteBelow(log, id, text(id, 10_501))).isEqualTo(10_500);
        assertThat(fixture.value("SELECT min(id), count(*) FROM log")).isEqualTo("10501|500");
        Table t = table("t");
        assertThat(database.deleteBelow(t, t.columns().get(1), text(t.columns().get(1), 20)))
                .isEqualTo(2);
        assertThat(fixture.query("SELECT id FROM t ORDER BY id")).containsExactly("3", "4", "5");
    }

    /** For the engines that have triggers. */
    void assertCutIsASnapshot() {
        Table t = table("t");
        try (ChangeLog log = database.triggers().open();
                Snapshot cut = log.open("epoch", log.install("epoch"), List.of(), List.of(t))
                        .rows()) {
            fixture.execute("DELETE FROM t");
            Column n = t.column("n");
            assertThat(ids(cut, t, new Among(List.of(n), List.of(Row.of("x"), Row.of(text(n, 10))))))
                    .containsExactly("1", "2");
            assertThat(cut.highest(t, n)).contains(text(n, 30));
        }
    }

    /** For the engines that have sequences. {@code nextOf} writes a default. */
    void assertSequencesMove(UnaryOperator<String> nextOf, String identity) {
        fixture.execute(
                "CREATE SEQUENCE shared",
                "CREATE SEQUENCE down INCREMENT BY -10 MAXVALUE -1 START WITH -1",
                "CREATE SEQUENCE ahead START WITH 900",
                "CREATE TABLE a (id integer %s PRIMARY KEY, s integer DEFAULT %s, d integer DEFAULT %s, far integer DEFAULT %s, x integer)"
                        .formatted(identity, nextOf.apply("shared"), nextOf.apply("down"), nextOf.apply("ahead")),
                "CREATE TABLE b (s bigint DEFAULT " + nextOf.apply("shared") + ")");
        List<Table> tables = List.of(table("a"), table("b"), table("t"));
        assertThat(database.advanceCounters(tables, NONE_GIVEN)).isEmpty();
        fixture.execute("INSERT INTO a VALUES (7, 50, -35, 5, 0)", "INSERT INTO b VALUES (70)");
        assertThat(database.advanceCounters(tables, NONE_GIVEN))
                .anyMatch(move -> move.endsWith("shared to give 71 next"))
                .anyMatch(move -> move.endsWith("down to give -41 next"))
                .noneMatch(move -> move.contains("ahead"));
        assertThat(database.advanceCounters(tables, NONE_GIVEN)).isEmpty();
        fixture.execute("INSERT INTO a (x) VALUES (1)");
        assertThat(fixture.value("SELECT * FROM a WHERE x = 1")).isEqualTo("8|71|-41|900|1");
    }

    /** For the engines whose readers lock tables. */
    void assertGivesWayTo(String statement) {
        Table t = table("t");
        try (Snapshot snapshot = database.openSnapshot(List.of(t))) {
            fixture.execute(statement);
            assertThatThrownBy(() -> ids(snapshot, t, null)).hasMessageContaining("gave way");
        }
    }

    /** Gives the name of a transaction that has only read so far, and that keeps it when it writes. */
    Set<String> assertNamed(Session session) {
        session.execute("SELECT count(*) FROM t");
        Set<String> names = lasting();
        assertThat(names).isNotEmpty();
        session.execute("INSERT INTO t (id) VALUES (6)");
        assertThat(database.openTransactions().orElseThrow()).containsAll(names);
        return names;
    }

    /** Leaves out what only passes by. */
    Set<String> lasting() {
        Set<String> names = new HashSet<>(database.openTransactions().orElseThrow());
        names.retainAll(database.openTransactions().orElseThrow());
        return names;
    }
}
