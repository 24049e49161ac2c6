package io.rowcast.database.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.TableName;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CensusTest extends SandboxTest {
    private Follower follower;

    @BeforeEach
    void follow() throws SQLException {
        shop.run("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT COLLATE NOCASE UNIQUE, n)");
        follower = new Follower(shop, "t");
        follower.drain();
    }

    @AfterEach
    void closeLog() {
        follower.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UNIQUE INDEX brief ON t (n)                                 | REPLACE INTO t VALUES (3, 'c', 1)          | 2 rows | 3
            UNIQUE INDEX brief ON t (n)                                 | UPDATE OR REPLACE t SET n = 1 WHERE id = 2 | 1 row  | 2
            TRIGGER brief AFTER INSERT ON t BEGIN SELECT RAISE(IGNORE); END | INSERT INTO t VALUES (3, 'c', 3)       | 3 rows | 2
            TRIGGER brief AFTER DELETE ON t BEGIN SELECT RAISE(IGNORE); END | DELETE FROM t WHERE id = 1             | 1 row  | 2
            """)
    void rowsHiddenByWhatCameAndWentAreABreak(String object, String write, String found, int recorded)
            throws SQLException {
        shop.run("INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)");
        follower.drain();
        String kind = object.contains("INDEX") ? "INDEX" : "TRIGGER";
        shop.run("CREATE %s; %s; DROP %s brief; UPDATE t SET v = v || 'x'".formatted(object, write, kind));
        follower.drainRoutinely();
        assertThat(follower.breaks.get(TableName.of("t")))
                .startsWith("table t has " + found + " where its recorded changes leave " + recorded);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowHiddenInAQuietTableIsNoticedAtItsNextChangeOrWhenSomeoneWaits(boolean waits) throws SQLException {
        shop.run("""
                CREATE TRIGGER brief AFTER INSERT ON t BEGIN SELECT RAISE(IGNORE); END;
                INSERT INTO t (id) VALUES (1); DROP TRIGGER brief""");
        follower.drainRoutinely();
        if (waits) {
            follower.drain();
        } else {
            shop.run("UPDATE t SET n = 1");
            follower.drainRoutinely();
        }
        assertThat(follower.breaks.get(TableName.of("t"))).contains("1 row where");
    }

    @Test
    void cutSettlesARowThatWasNotRecorded() throws SQLException {
        shop.run("""
                CREATE TEMP TRIGGER unseen AFTER INSERT ON main.t BEGIN SELECT RAISE(IGNORE); END;
                INSERT INTO t (id) VALUES (1); DROP TRIGGER unseen""");
        assertThat(follower.cut()).isEmpty();
        assertThat(follower.breaks).isEmpty();
        shop.run("VACUUM; UPDATE t SET n = 1");
        assertThat(follower.drain()).hasSize(1);
        assertThat(follower.breaks).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            u UNIQUE, p REFERENCES s ON DELETE CASCADE | (2, 2, NULL), (4, 1, 2) | UPDATE OR REPLACE s SET u = 2 WHERE id = 4
            u UNIQUE, p REFERENCES s ON DELETE CASCADE | (2, 2, NULL), (4, 1, 2) | UPDATE OR REPLACE s SET id = 2 WHERE id = 4
            u NOT NULL UNIQUE DEFAULT (1 + 1)          | (1, 2)                  | REPLACE INTO s VALUES (5, NULL)
            u NOT NULL UNIQUE DEFAULT TRUE             | (1, 1), (2, 2)          | UPDATE OR REPLACE s SET u = NULL WHERE id = 2
            u REAL NOT NULL UNIQUE DEFAULT 2           | (1, 2)                  | REPLACE INTO s VALUES (5, NULL)
            u INT NOT NULL UNIQUE DEFAULT '02'         | (1, 2)                  | REPLACE INTO s VALUES (5, NULL)
            u NOT NULL DEFAULT (1 + 1), g AS (u) UNIQUE | (1, 2)                 | REPLACE INTO s VALUES (5, NULL)
            """)
    void replacedRowThatNoNoteShowsIsABreak(String columns, String rows, String write) throws SQLException {
        followAnother(columns, rows);
        shop.run(write);
        follower.drainRoutinely();
        assertThat(follower.breaks.get(TableName.of("s"))).contains("where its recorded changes leave");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            u UNIQUE, p REFERENCES s ON DELETE CASCADE | (2, 2, NULL), (4, 1, 2) | REPLACE INTO s VALUES (7, 2, NULL)      | 3
            u NOT NULL UNIQUE DEFAULT (1 + 1)          | (1, 1)                  | REPLACE INTO s VALUES (5, NULL)         | 1
            u NOT NULL UNIQUE DEFAULT (1 + 1)          | (1, 2)                  | INSERT OR IGNORE INTO s VALUES (5, NULL) | 0
            u TEXT NOT NULL UNIQUE DEFAULT '02'        | (1, '02')               | REPLACE INTO s VALUES (5, NULL)         | 2
            """)
    void writeThatIsFullyRecordedIsNoBreak(String columns, String rows, String write, int changes) throws SQLException {
        followAnother(columns, rows);
        shop.run(write);
        assertThat(follower.drainRoutinely()).hasSize(changes);
        assertThat(follower.breaks).isEmpty();
        assertThat(follower.drain()).isEmpty();
    }

    private void followAnother(String columns, String rows) throws SQLException {
        shop.run("PRAGMA foreign_keys = ON; CREATE TABLE s (id INTEGER PRIMARY KEY, %s); INSERT INTO s VALUES %s"
                .formatted(columns, rows));
        follower.tables.add(follower.log.follow(shop.table("s")));
        follower.drain();
    }

    @Test
    void indexThatCameAndWentAndHidNothingIsNoBreak() throws SQLException {
        shop.run("INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3)");
        follower.drain();
        shop.run("DELETE FROM t WHERE id = 3; ALTER TABLE t ADD more");
        follower.log.renew(follower.tables);
        follower.drain();
        shop.run("CREATE UNIQUE INDEX brief ON t (n); REPLACE INTO t VALUES (4, 'A', 4, 0); DROP INDEX brief");
        assertThat(follower.drain()).hasSize(2);
        assertThat(follower.breaks).isEmpty();
    }
}
