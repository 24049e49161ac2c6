package io.rowcast.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SqliteReadingTest extends ReadingCases {
    @Override
    Engine engine() {
        return Engine.SQLITE;
    }

    @Override
    List<Key> keys() {
        return List.of(
                new Key("", "1", "'1'", "1.5", "x'31'", "9e999", "CAST(x'ff' AS text)"),
                new Key("text COLLATE NOCASE", "'B'", "'a'", "'a' || char(0) || 'b'"));
    }

    @Test
    void fileWithoutAWriteAheadLogIsReadWithoutHoldingItsLock() {
        fixture.execute("PRAGMA journal_mode = DELETE", "PRAGMA page_size = 1024", "VACUUM", "PRAGMA busy_timeout = 0");

        snapshotIsTakenOnOpeningAndPassesToAnotherThread();
        assertThat(fixture.value("PRAGMA journal_mode")).isEqualTo("delete");
    }

    @Test
    void hasNoCounterToMoveAndOneWriter() {
        fixture.execute(
                "CREATE TABLE a (id integer PRIMARY KEY AUTOINCREMENT)",
                "INSERT INTO a VALUES (1)",
                "UPDATE a SET id = 50");
        assertThat(database.advanceCounters(List.of(table("a")), NONE_GIVEN)).isEmpty();
        assertThat(fixture.value("INSERT INTO a DEFAULT VALUES RETURNING id")).isEqualTo("51");
        assertThat(database.openTransactions()).contains(Set.of());
    }

    @Test
    void cutIsASnapshot() {
        assertCutIsASnapshot();
    }
}
