package io.rowcast.database;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.role.Snapshot;
import io.rowcast.core.role.Snapshot.Among;
import io.rowcast.core.role.Snapshot.Range;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresFixture;
import io.rowcast.testkit.PostgresServer;
import io.rowcast.testkit.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PostgresReadingTest extends ReadingCases {
    @Override
    Engine engine() {
        return Engine.POSTGRESQL;
    }

    private PostgresDatabase owner() {
        return ((PostgresFixture) fixture).database();
    }

    @Override
    List<Key> keys() {
        fixture.execute(
                "CREATE EXTENSION citext",
                "CREATE TYPE mood AS ENUM ('sad', 'glad')",
                "CREATE DOMAIN code AS varchar(3) CHECK (VALUE <> '')");
        return List.of(
                new Key("citext", "'B'", "'a'"),
                new Key("mood", "'glad'", "'sad'"),
                new Key("code", "'tno'", "'x'"),
                new Key("real", "0.1", "'NaN'", "'-Infinity'"),
                new Key("timestamptz", "'infinity'", "'0044-03-15 BC'", "'2024-03-31 02:30:00.25+02'"),
                new Key("bytea", "''", "'\\x00ff'"),
                new Key("bit(3)", "'101'", "'100'"),
                new Key("uuid", "gen_random_uuid()", "gen_random_uuid()"),
                new Key("inet", "'10.0.0.1'", "'10.0.0.0/8'"),
                new Key("integer[]", "'{1,NULL}'", "'{}'"),
                new Key("json", "'{\"a\": 1}'", "'[]'"),
                new Key("point", "'(1,2)'", "'(2,1)'"));
    }

    @Test
    void givesWayToTruncate() {
        assertGivesWayTo("TRUNCATE t");
    }

    @Test
    void tableThatIsRewrittenWhileItsLockIsAwaitedDoesNotReadAsEmpty() {
        Table t = table("t");
        Session rewriter = fixture.open();
        rewriter.execute("BEGIN", "ALTER TABLE t ADD other float8 DEFAULT random()");
        CompletableFuture<Snapshot> opening = CompletableFuture.supplyAsync(() -> database.openSnapshot(List.of(t)));
        eventually(() -> assertThat(fixture.count("pg_locks WHERE NOT granted AND relation = 't'::regclass"))
                .isOne());
        rewriter.execute("COMMIT");
        try (Snapshot snapshot = opening.join()) {
            assertThat(ids(snapshot, t, null)).hasSize(5);
        }
    }

    @Test
    void readsEveryKindOfRelationAndFailsAloud() {
        fixture.execute(
                "CREATE MATERIALIZED VIEW kept AS SELECT id FROM t",
                "CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM t); END'",
                "CREATE VIEW counted AS SELECT total()",
                "CREATE VIEW failing AS SELECT 1 / (5000 - g) AS id FROM generate_series(1, 9000) g",
                "CREATE TABLE split (id integer) PARTITION BY LIST (id)",
                "CREATE TABLE one PARTITION OF split FOR VALUES IN (1)",
                "CREATE TABLE two PARTITION OF split FOR VALUES IN (2)",
                "INSERT INTO split VALUES (1), (2)");
        Table split = table("split");
        assertThat(database.deleteBelow(split, split.column("id"), "2")).isOne();
        assertThat(database.viewNames()).hasSize(3);
        try (Snapshot snapshot =
                database.openSnapshot(List.of(table("kept"), table("counted"), table("failing"), split))) {
            assertThat(ids(snapshot, table("kept"), null)).hasSize(5);
            assertThat(ids(snapshot, split, new Range(split.column("id"), null, "99999999999")))
                    .containsExactly("2");
            assertThat(ids(snapshot, table("counted"), null)).containsExactly("5");
            assertThatThrownBy(() -> ids(snapshot, table("failing"), null)).hasMessageContaining("division by zero");
        }
    }

    @Test
    void needsOnlySelectAndSaysWhatIsLacking() {
        PostgresDatabase other = owner().server().createRole(owner().name());
        fixture.execute(
                "CREATE TABLE s (id serial)", "GRANT CONNECT ON DATABASE " + owner().name() + " TO " + other.user());
        List<Table> tables = List.of(table("t"));
        try (Database limited = connect(other.url(), other.user(), other.password())) {
            assertThat(limited.checkReadable(tables)).singleElement().asString().contains("GRANT SELECT ON");
            fixture.execute("GRANT SELECT ON t, s TO " + other.user());
            try (Snapshot snapshot = limited.openSnapshot(tables)) {
                assertThat(ids(snapshot, tables.get(0), null)).hasSize(5);
            }
            fixture.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY", "BEGIN");
            assertThat(limited.checkReadable(tables)).singleElement().asString().contains("BYPASSRLS");
            assertThat(limited.openTransactions().orElseThrow()).isNotEmpty();
            assertThatThrownBy(() -> limited.advanceCounters(List.of(table("s")), NONE_GIVEN))
                    .hasMessageContaining("GRANT SELECT, UPDATE ON SEQUENCE s_id_seq");
        }
    }

    @Test
    void movesSequences() {
        assertSequencesMove(name -> "nextval('" + name + "')", "GENERATED BY DEFAULT AS IDENTITY");
        fixture.execute(
                "CREATE SEQUENCE \"It's?\"; CREATE SEQUENCE late; CREATE SEQUENCE small MAXVALUE 9",
                "CREATE DOMAIN counted AS integer DEFAULT nextval('\"It''s?\"')",
                "CREATE TABLE c (id counted, code text DEFAULT nextval('late'::text))",
                "INSERT INTO c VALUES (1, '12'), (0, '9'), (0, 'x')",
                "CREATE TABLE d (id integer DEFAULT nextval('small')); INSERT INTO d VALUES (20)");
        assertThat(database.advanceCounters(List.of(table("c")), NONE_GIVEN))
                .containsExactly("moved sequence \"It's?\" to give 2 next", "moved sequence late to give 13 next");
        assertThatThrownBy(() -> database.advanceCounters(List.of(table("d")), NONE_GIVEN))
                .hasMessageContaining("sequence small ends at 9");
    }

    @Test
    void transactionKeepsItsNameWhenPreparedAndAStandbyIsRead() throws SQLException {
        close();
        try (PostgresServer server = PostgresServer.start(Map.of("max_prepared_transactions", "2", "fsync", "off"))) {
            PostgresDatabase own = server.createDatabase();
            fixture = new PostgresFixture("shop", own);
            database = connect(own.url(), own.user(), own.password());
            fixture.execute("CREATE TABLE t (id integer)");
            try (Snapshot snapshot = database.openSnapshot(List.of(table("t")));
                    Connection elsewhere = server.superuser().connect()) {
                Sql.execute(elsewhere, "BEGIN");
                assertThat(lasting()).isEmpty();
                assertThat(ids(snapshot, table("t"), null)).isEmpty();
            }
            Session session = fixture.open();
            session.execute("BEGIN");
            Set<String> names = assertNamed(session);
            session.execute("PREPARE TRANSACTION 'p'");
            assertThat(lasting()).isEqualTo(names);
            session.execute("COMMIT PREPARED 'p'", "BEGIN");
            assertThat(lasting()).isNotEmpty().doesNotContainAnyElementsOf(names);
            fixture.disconnect();
            database.close();
            server.superuser()
                    .execute(
                            "DO $$ BEGIN EXECUTE format('COPY (SELECT) TO %L', current_setting('data_directory') || '/standby.signal'); END $$");
            server.restart();
            assertThat(database.openTransactions()).isEmpty();
            assertThat(database.checkReadable(List.of(table("t")))).isEmpty();
            try (Snapshot snapshot = database.openSnapshot(List.of(table("t")))) {
                assertThat(ids(
                                snapshot,
                                table("t"),
                                new Among(table("t").columns(), List.of(Row.of("6"), Row.of("x")))))
                        .containsExactly("6");
            }
            database.close();
        } finally {
            open();
        }
    }

    @Test
    void cutIsASnapshot() {
        assertCutIsASnapshot();
    }
}
