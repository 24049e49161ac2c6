package io.rowcast.database;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Table;
import io.rowcast.core.role.Snapshot;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.MariaFixture;
import io.rowcast.testkit.MariaServer;
import io.rowcast.testkit.Session;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MariaReadingTest extends ReadingCases {
    @Override
    Engine engine() {
        return Engine.MARIADB;
    }

    private void administer(String sql) {
        MariaServer.shared().administer(sql.formatted(((MariaFixture) fixture).name()));
    }

    @Override
    List<Key> keys() {
        return List.of(
                new Key("varchar(20) CHARACTER SET latin1", "'B'", "'é'", "'tno such ? value'"),
                new Key("enum('sad', 'glad')", "'glad'", "'sad'"),
                new Key("set('b', 'a')", "'b,a'", "''", "'a'"),
                new Key("float", "0.1", "-3.4e38"),
                new Key("bigint unsigned", "18446744073709551615", "18446744073709551614"),
                new Key("timestamp(3)", "'0000-00-00'", "'2024-03-31 02:30:00.25'"),
                new Key("time", "'-838:00:00'", "'01:02:03'"),
                new Key("year", "0", "2000"),
                new Key("varbinary(4)", "x''", "x'00ff'"),
                new Key("bit(3)", "5", "4"),
                new Key("bit(1)", "0", "1"),
                new Key("uuid", "uuid()", "'00000000-0000-0000-0000-000000000000'"),
                new Key("json", "'{\"a\": 1}'", "'[]'"));
    }

    @Test
    void givesWayToASwapOfTables() {
        fixture.execute("CREATE TABLE other LIKE t");
        assertGivesWayTo("RENAME TABLE t TO old, other TO t");
    }

    @Test
    void needsOnlySelectAndSaysWhatIsLacking() {
        fixture.execute(
                "CREATE TABLE plain (id integer) ENGINE = MyISAM",
                "CREATE SEQUENCE s",
                "CREATE TABLE u (id integer DEFAULT nextval(s))",
                "INSERT INTO u VALUES (9)");
        List<Table> tables = List.of(table("t"), table("plain"), table("u"));
        database.close();
        administer(
                "REVOKE ALL ON %1$s.* FROM %1$s; GRANT SELECT ON %1$s.t TO %1$s; GRANT SELECT ON %1$s.plain TO %1$s");
        assertThat(database.checkReadable(tables))
                .satisfiesExactly(
                        problem -> assertThat(problem.what()).contains("plain uses MyISAM"),
                        problem -> assertThat(problem.fix()).contains("GRANT SELECT ON `u`"));
        try (Snapshot snapshot = database.openSnapshot(tables.subList(0, 1))) {
            assertThat(ids(snapshot, tables.get(0), null)).hasSize(5);
        }
        assertThat(database.openTransactions()).isEmpty();
        assertThatThrownBy(() -> database.advanceCounters(tables, NONE_GIVEN))
                .hasMessageContaining("GRANT SELECT, INSERT on the sequence");
    }

    @Test
    void selectAloneShowsTheSameForeignKeys() {
        administer("""
                USE %1$s; CREATE DATABASE %1$s_far; CREATE TABLE %1$s_far.p (id integer PRIMARY KEY);
                CREATE TABLE `p "é/.``` (`a, b` integer, `on` integer, PRIMARY KEY (`a, b`, `on`));
                CREATE TABLE `c?'` (
                    `constraint` integer COMMENT 'it''s (\\\\', `é)` integer, e enum('\\\\', ')'' ') CHECK (e <> ' ''('),
                    CONSTRAINT `Z "é``` FOREIGN KEY (`é)`, `constraint`) REFERENCES `p "é/.``` (`a, b`, `on`)
                        ON DELETE SET NULL ON UPDATE CASCADE,
                    CONSTRAINT `on delete cascade` FOREIGN KEY (`é)`) REFERENCES %1$s_far.p (id) ON UPDATE SET NULL,
                    FOREIGN KEY (`constraint`) REFERENCES %1$s_far.p (id) ON DELETE CASCADE ON UPDATE NO ACTION)""");
        Table whole = table("c?'");
        assertThat(whole.foreignKeys()).hasSize(3);
        database.close();
        administer("REVOKE ALL ON %1$s.* FROM %1$s; GRANT SELECT ON %1$s.`c?'` TO %1$s");
        assertThat(table("c?'")).isEqualTo(whole);
    }

    @Test
    void movesSequences() {
        assertSequencesMove(name -> "nextval(" + name + ")", "AUTO_INCREMENT");
    }

    @Test
    void transactionKeepsItsNameWhenPrepared() {
        administer("GRANT PROCESS ON *.* TO %s");
        Session session = fixture.open();
        session.execute("XA START 'reading'");
        Set<String> names = assertNamed(session);
        session.execute("XA END 'reading'", "XA PREPARE 'reading'");
        session.close();
        Set<String> prepared = lasting();
        eventually(() -> fixture.execute("XA COMMIT 'reading'"));
        assertThat(prepared).isEqualTo(names);
        assertThat(lasting()).doesNotContainAnyElementsOf(names);
    }

    @Test
    void cutIsASnapshot() {
        assertCutIsASnapshot();
    }
}
