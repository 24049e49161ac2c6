package io.rowcast.database.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TargetTest extends SandboxTest {
    private static final String FAMILY = """
            CREATE TABLE p (id INTEGER PRIMARY KEY, favourite REFERENCES c);
            CREATE TABLE c (id TEXT PRIMARY KEY, parent REFERENCES p ON DELETE RESTRICT) WITHOUT ROWID""";

    private TargetSession session;

    @BeforeEach
    void openSession() {
        session = shop.database.openTarget();
    }

    @AfterEach
    void closeSession() {
        session.close();
    }

    private void insert(String table, Row... rows) {
        session.insert(shop.destination(table), List.of(rows).iterator());
    }

    private RefusedException refusalOf(String table, Row row) {
        return session.attempt(() -> insert(table, row)).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE", "INSERT"})
    void childIsIndexedForAsLongAsManyOfItsParentsAreWritten(String event) throws SQLException {
        shop.run("""
                CREATE TABLE p (id INTEGER PRIMARY KEY);
                CREATE TABLE c (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES p);
                CREATE TABLE unindexed (id);
                CREATE TRIGGER watch AFTER %s ON p WHEN NOT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'index')
                BEGIN INSERT INTO unindexed VALUES (1); END""".formatted(event));
        Row[] parents =
                IntStream.rangeClosed(0, 1000).mapToObj(id -> Row.of("i" + id)).toArray(Row[]::new);
        Row[] children = IntStream.range(0, 2000)
                .mapToObj(id -> Row.of("i" + id, "i1000"))
                .toArray(Row[]::new);
        session.deferConstraints(true);
        insert("c", children);
        insert("p", parents);
        if (event.equals("DELETE")) {
            session.commit();
            assertThat(session.delete(shop.destination("p"), List.of(parents).subList(0, 1000)))
                    .hasSize(1000)
                    .containsOnly(1);
        }
        session.commit();

        assertThat(shop.rows("unindexed")).hasSizeLessThan(100);
        assertThat(shop.rows("p")).hasSize(event.equals("DELETE") ? 1 : 1001);
        assertThat(shop.strings("SELECT name FROM sqlite_master WHERE type = 'index'"))
                .isEmpty();
    }

    @Test
    void childIsIndexedByTheCollationOfItsParent() throws SQLException {
        shop.run("""
                CREATE TABLE p (id TEXT COLLATE NOCASE PRIMARY KEY);
                CREATE TABLE c (parent TEXT REFERENCES p);
                CREATE INDEX useless ON c (parent);
                CREATE TABLE seen (sql);
                CREATE TRIGGER watch AFTER INSERT ON p WHEN NEW.id = 'k200'
                BEGIN INSERT INTO seen SELECT sql FROM sqlite_master WHERE name LIKE 'rowcast_reference%'; END""");
        session.deferConstraints(true);
        insert("c", Collections.nCopies(2000, Row.of("tK200")).toArray(Row[]::new));
        insert(
                "p",
                IntStream.rangeClosed(0, 200).mapToObj(id -> Row.of("tk" + id)).toArray(Row[]::new));
        session.commit();

        assertThat(shop.strings("SELECT sql FROM seen"))
                .singleElement()
                .asString()
                .contains("NOCASE");
    }

    @Test
    void valuesKeepTheirTypeAndBits() throws SQLException {
        shop.run("CREATE TABLE t (v)");
        List<String> values =
                Arrays.asList("i1", "r1.0", "r-0.0", "r4.9E-324", "t1", "t", "b", "b00ff", "ta\0b\t😀", "mff61", null);
        List<Row> rows = IntStream.range(0, 121)
                .mapToObj(i -> Row.of(values.get(i % values.size())))
                .toList();
        insert("t", rows.toArray(Row[]::new));
        session.commit();

        assertThat(shop.strings("SELECT DISTINCT typeof(v) || hex(v) FROM t WHERE typeof(v) IN ('text', 'blob')"))
                .containsExactly("text31", "text", "blob", "blob00FF", "text61006209F09F9880", "textFF61");
        try (RowReader.Scan scan = session.scan(shop.table("t"), shop.table("t").columns())) {
            assertThat(Stream.generate(scan::next).takeWhile(Objects::nonNull)).containsExactlyElementsOf(rows);
        }
        assertThat(session.delete(shop.destination("t"), rows)).containsOnly(1);
        assertThat(session.estimateRows(shop.table("t"))).isZero();
    }

    @Test
    void keylessWritesTakeOneExactRowEach() throws SQLException {
        shop.run("""
                CREATE TABLE k (rowid, b TEXT COLLATE NOCASE);
                INSERT INTO k VALUES (1.0, 'a'), (1, 'A'), (1, 'a'), (1, 'a'), (1, 'a'), (2, NULL)""");
        Destination table = shop.destination("k");
        Row one = Row.of("i1", "ta");
        Row two = Row.of("i2", null);
        assertThat(session.update(
                        table,
                        List.of(
                                new Write.Update(table, one, two),
                                new Write.Update(table, two, Row.of("i3", null)),
                                new Write.Update(table, two, one))))
                .containsExactly(1, 1, 0);
        assertThat(session.delete(table, List.of(one))).containsExactly(1);
        session.commit();
        assertThat(shop.rows("k"))
                .containsExactlyInAnyOrder(Row.of("r1.0", "ta"), Row.of("i1", "tA"), one, two, Row.of("i3", null));
    }

    @Test
    void keyedWritesCountWhatTheyFindAndLeaveUnsetFields() throws SQLException {
        shop.run("CREATE TABLE t (id INTEGER PRIMARY KEY, v DEFAULT 'd')");
        Destination table = shop.destination("t");
        insert("t", keyOnly(1), keyOnly(2));
        assertThat(session.update(
                        table,
                        List.of(
                                new Write.Update(table, keyOnly(1), keyOnly(1)),
                                new Write.Update(table, keyOnly(2), keyOnly(3)),
                                new Write.Update(table, keyOnly(4), keyOnly(4)))))
                .containsExactly(1, 1, 0);
        assertThat(session.delete(table, List.of(keyOnly(1), keyOnly(2)))).containsExactly(1, 0);
        session.commit();
        assertThat(shop.rows("t")).containsExactly(Row.of("i3", "td"));

        session.updateAll(
                table,
                table.withinShare(null),
                new RowBuilder().addUnset().add("tall").build());
        session.commit();
        assertThat(shop.rows("t")).containsExactly(Row.of("i3", "tall"));
    }

    private static Row keyOnly(int id) {
        return new RowBuilder().add("i" + id).addUnset().build();
    }

    @Test
    void aKeyWithoutAnIndexFindsEveryMatch() throws SQLException {
        shop.run("CREATE TABLE t (id, v); INSERT INTO t VALUES (1, 'a'), (1, 'b'), (2, 'c')");
        Destination table = new Destination(shop.table("t"), List.of("id", "v"), List.of("id"), List.of("id", "v"));
        assertThat(session.delete(table, List.of(keyOnly(1), keyOnly(3)))).containsExactly(2, 0);
    }

    @Test
    void theTablesOwnLeniencyLosesNoRow() throws SQLException {
        shop.run("CREATE TABLE t (id INTEGER PRIMARY KEY ON CONFLICT IGNORE, v UNIQUE ON CONFLICT REPLACE)");
        insert("t", Row.of("i1", "ta"));
        assertThat(refusalOf("t", Row.of("i1", "tb")).rule()).isEqualTo(RefusedException.Rule.UNIQUE);
        assertThat(refusalOf("t", Row.of("i2", "ta"))).hasMessage("UNIQUE constraint failed: t.v");
        assertThat(refusalOf("t", Row.of(null, "tc"))).hasMessageContaining("NULL");
        assertThat(refusalOf("t", Row.of("tx", "tc"))).hasMessageContaining("only integers");
        insert("t", Row.of("i2", "tb"));
        session.commit();
        assertThat(shop.strings("SELECT id || v FROM t")).containsExactlyInAnyOrder("1a", "2b");
    }

    @Test
    void theTargetsTriggersKeepTheirOwnConflictPolicy() throws SQLException {
        shop.run("""
                CREATE TABLE t (id INTEGER PRIMARY KEY); CREATE TABLE latest (k PRIMARY KEY, id);
                CREATE TRIGGER note AFTER INSERT ON t BEGIN REPLACE INTO latest VALUES (0, NEW.id); END""");
        insert("t", Row.of("i1"), Row.of("i2"));
        session.commit();
        assertThat(shop.strings("SELECT id FROM latest")).containsExactly("2");
        assertThat(session.reactions(shop.database.tableNames()).triggered()).containsExactly(TableName.of("t"));
    }

    @Test
    void aTriggerThatEndsTheTransactionStopsTheStream() throws SQLException {
        shop.run("CREATE TABLE t (id); CREATE TRIGGER no BEFORE INSERT ON t BEGIN SELECT RAISE(ROLLBACK, 'no'); END");
        assertFails(() -> refusalOf("t", Row.of("i1")).rule(), RowcastException.Kind.STOPPED, "rolled the whole");
    }

    @Test
    void aDeferredForeignKeyNamesItsRow() throws SQLException {
        shop.run(FAMILY);
        Row orphan = Row.of("tx", "i7");
        assertThat(refusalOf("c", orphan).rule()).isEqualTo(RefusedException.Rule.FOREIGN_KEY);
        session.deferConstraints(true);
        insert("c", orphan);
        assertThatThrownBy(() -> session.deferConstraints(false)).isInstanceOf(RefusedException.class);
        assertThatThrownBy(session::commit)
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("table c, key (id=x)");
        session.rollback();

        session.deferConstraints(true);
        insert("c", orphan);
        insert("p", Row.of("i7", "tx"));
        session.commit();
        assertThat(shop.rows("c")).containsExactly(orphan);
        assertThat(refusalOf("c", Row.of("ty", "i8"))).hasMessageContaining("FOREIGN KEY");
    }

    @Test
    void tablesInACycleAreEmptiedTogetherAndNotAlone() throws SQLException {
        shop.run(FAMILY + "; INSERT INTO p VALUES (1, 'x'); INSERT INTO c VALUES ('x', 1)");
        assertThat(session.reactions(List.of(TableName.of("p"))).references())
                .isEqualTo(shop.table("c").foreignKeys());
        assertThatThrownBy(() -> session.deleteAll(List.of(new Write.Truncate(shop.destination("p")))))
                .isInstanceOf(RefusedException.class);
        session.rollback();
        session.deleteAll(
                List.of(new Write.Truncate(shop.destination("c")), new Write.Truncate(shop.destination("p"))));
        session.commit();
        assertThat(shop.strings("SELECT id FROM p UNION SELECT id FROM c")).isEmpty();
    }

    @Test
    void streamsTakeTurnsAndOnlyOneMovesAPosition() {
        StreamId stream = new StreamId("p", "s", "t");
        Position start = new Position("e", 0, 0, Map.of(), OptionalLong.empty());
        assertThat(session.movePosition(stream, null, start)).isTrue();
        session.commit();
        assertThat(session.movePosition(stream, start, start.at(1))).isTrue();
        try (TargetSession rival = shop.database.openTarget()) {
            assertThat(rival.position(stream)).contains(start);
            CompletableFuture<Boolean> moved =
                    CompletableFuture.supplyAsync(() -> rival.movePosition(stream, start, start.at(2)));
            session.commit();
            assertThat(moved.join()).isFalse();
        }
        assertThat(session.position(stream)).contains(start.at(1));
    }

    @Test
    void aSourceMayBeATargetToo() throws SQLException {
        shop.run("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        try (Follower follower = new Follower(shop, "t")) {
            insert("t", Row.of("i1"));
            assertThat(session.delete(shop.destination("t"), List.of(Row.of("i1"))))
                    .containsExactly(1);
            session.commit();
            assertThat(follower.changes()).containsExactly(">i1", "i1>");
            assertThat(session.reactions(List.of(TableName.of("t"))).triggered())
                    .isEmpty();
        }
    }

    @Test
    void aColumnThatIsGoneIsNeverReadAsItsName() throws SQLException {
        shop.run("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 2)");
        Table table = shop.table("t");
        shop.run("ALTER TABLE t DROP b");
        assertFails(
                () -> session.scan(table, table.columns()).close(), RowcastException.Kind.STOPPED, "no such column");
    }
}
