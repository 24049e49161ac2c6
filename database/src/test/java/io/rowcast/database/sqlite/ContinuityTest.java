package io.rowcast.database.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContinuityTest extends SandboxTest {
    private Follower follower;

    @BeforeEach
    void follow() throws SQLException {
        shop.run("""
                CREATE TABLE p (id INTEGER PRIMARY KEY);
                CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, n REFERENCES p (id));
                CREATE UNIQUE INDEX lowered ON t (lower(v)) WHERE v > ''""");
        follower = new Follower(shop, "t");
        follower.drain();
    }

    @AfterEach
    void closeLog() {
        follower.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t RENAME n TO m; ALTER TABLE t ADD n         | t     | column
            ALTER TABLE t RENAME v TO w                              | t     | column
            ALTER TABLE t RENAME TO t_old                            | t_old | renamed to t_old
            ALTER TABLE t RENAME TO t_old; CREATE TABLE t (id, v, n) | t_old | renamed to t_old
            DROP TABLE t                                             | p     | dropped
            DROP TABLE t; CREATE TABLE t (id, v, n)                  | t     | rebuilt
            DROP TRIGGER rowcast_1_after_delete                      | t     | trigger
            CREATE UNIQUE INDEX more ON t (n)                        | t     | unique index
            CREATE TRIGGER skip AFTER DELETE ON t BEGIN SELECT RAISE(IGNORE); END | t | skip
            """)
    void aBreakIsNoticedAndWritesGoOn(String change, String writtenTable, String reason) throws SQLException {
        shop.run("INSERT INTO t VALUES (1, 'a', NULL);" + change);
        shop.run("REPLACE INTO %1$s (id) VALUES (1); UPDATE %1$s SET id = 2; DELETE FROM %1$s".formatted(writtenTable));
        assertThat(follower.drain()).isEmpty();
        assertThat(follower.breaks.get(TableName.of("t")))
                .startsWith("table t ")
                .contains(reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "VACUUM",
                "ANALYZE",
                "CREATE INDEX plain ON t (n); CREATE TABLE other (v)",
                "ALTER TABLE p RENAME id TO code; ALTER TABLE p RENAME TO parent",
                "DROP INDEX lowered; CREATE UNIQUE INDEX again ON t (lower(v)) WHERE v > ''",
                "CREATE TRIGGER guard BEFORE DELETE ON t BEGIN SELECT RAISE(IGNORE); END"
            })
    void harmlessChangesAreNoBreak(String change) throws SQLException {
        shop.run(change + "; INSERT INTO t VALUES (1, 'a', 2)");
        assertThat(follower.changes()).containsExactly(">i1 ta i2");
        assertThat(follower.breaks).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ANALYZE", "VACUUM"})
    void triggerThatIsDroppedAndMadeAgainIsABreak(String later) throws SQLException {
        // A tool that drops every view takes the seal, which the next purge puts back.
        shop.run("DROP VIEW rowcast_1_seal");
        follower.drain();
        follower.log.purge(follower.checkpoint, true);
        follower.drain();
        assertThat(follower.breaks).isEmpty();

        String definition = shop.strings("SELECT sql FROM sqlite_master WHERE name = 'rowcast_1_after_insert'")
                .get(0);
        shop.run("DROP TRIGGER rowcast_1_after_insert; INSERT INTO t (id) VALUES (1);" + definition + ";" + later);
        follower.drain();
        assertThat(follower.breaks.get(TableName.of("t"))).contains("dropped and made again");
    }

    @Test
    void triggersStopSearchingADroppedIndex() throws SQLException {
        shop.run("DROP INDEX lowered; INSERT INTO t VALUES (1, 'a', 0), (2, 'A', 0)");
        assertThat(follower.drain()).hasSize(2);
        follower.log.purge(follower.checkpoint, false);
        assertThat(shop.strings("SELECT name FROM sqlite_master WHERE sql LIKE '%lower(%'"))
                .isEmpty();
        shop.run("DELETE FROM t WHERE id = 1");
        assertThat(follower.changes()).containsExactly("i1 ta i0>");
        assertThat(follower.drain()).isEmpty();
        assertThat(follower.breaks).isEmpty();
    }

    @Test
    void sqliteRefusesToDropACapturedColumn() {
        assertThatThrownBy(() -> shop.run("ALTER TABLE t DROP COLUMN n")).hasMessageContaining("rowcast_1_");
        assertThat(shop.database.triggers().notes(List.of(shop.table("t"))))
                .anyMatch(note -> note.contains("DROP COLUMN"));
    }

    @Test
    void aRestoredSourceIsBrokenEvenAfterItsIdsPassTheCheckpoint() throws SQLException {
        Path backup = folder.resolve("backup.db");
        shop.run("backup to " + backup);
        shop.run("INSERT INTO t (id) VALUES (2)");
        follower.drain();
        shop.run("restore from " + backup);
        shop.run("INSERT INTO t (id) VALUES (3), (4), (5)");
        assertThat(follower.log.hasChanges(follower.checkpoint)).isTrue();
        assertFails(follower::drain, RowcastException.Kind.BROKEN, "restored");
    }

    @Test
    void aFileReplacedUnderOpenConnectionsIsNoticed() throws Exception {
        assertThat(follower.log.hasChanges(follower.checkpoint)).isFalse();
        try (Sandbox other = new Sandbox(folder, "other.db")) {
            other.run("CREATE TABLE t (id)");
        }
        for (String suffix : List.of("", "-wal", "-shm")) {
            Files.delete(Path.of(shop.path + suffix));
        }
        Files.move(folder.resolve("other.db"), shop.path);
        assertThat(follower.log.hasChanges(follower.checkpoint)).isTrue();
        assertFails(follower::drain, RowcastException.Kind.BROKEN, "no longer has its change table");
    }

    @Test
    void deletedChangesAreABreak() throws SQLException {
        shop.run("INSERT INTO t (id) VALUES (1), (2); DELETE FROM rowcast_change WHERE id = 1");
        assertFails(follower::drain, RowcastException.Kind.BROKEN, "rows deleted");
    }

    @Test
    void onlyTheSameEpochMayInstallAgain() {
        assertThat(follower.log.install(Follower.EPOCH)).isEqualTo(follower.checkpoint);
        assertFails(() -> follower.log.install("other"), RowcastException.Kind.BROKEN, "another state folder");
    }

    @Test
    void aNewerFormatIsRefused() throws SQLException {
        shop.run("UPDATE rowcast_capture SET format = 2");
        assertFails(follower.log::epoch, RowcastException.Kind.SETUP, "format version 2");
    }
}
