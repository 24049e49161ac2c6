package io.rowcast.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Capture;
import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.TextType;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    private static final long ID = 1;
    private static final Table TABLE = new Table(
            TableName.of("t"),
            "sqlite",
            List.of(Column.of("v", TextType.UNLIMITED, true)),
            List.of(),
            List.of(),
            List.of());
    private static final Change SMALL = new Change.Insert(TABLE, Row.of("small"));
    private static final Change LARGE = new Change.Update(TABLE, Row.of("x".repeat(2_000_000)), Row.of("y"));

    @TempDir
    Path folder;

    private StateStore store;

    @BeforeEach
    void open() {
        store = StateStore.open(StatePlace.of(folder));
        journal().begin("epoch", "main", "shop", Capture.TRIGGER);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void batchOfSeveralEntriesComesBackWhole() {
        Change[] changes = {SMALL, LARGE, LARGE, new Change.Truncate(TABLE), new Change.Delete(TABLE, Row.of("z"))};
        seal(changes);

        assertThat(read(1)).containsExactly(changes);
    }

    @Test
    void unsealedBatchIsInvisibleAndReplaced() {
        BatchWriter abandoned = journal().append();
        abandoned.add(ID, LARGE, 0);
        abandoned.add(ID, LARGE, 0);
        store.close();
        store = StateStore.open(StatePlace.of(folder));
        assertThat(journal().head()).isZero();
        assertThat(batches()).isEmpty();

        seal(SMALL);

        assertThat(batches()).containsExactly(1L);
        assertThat(read(1)).containsExactly(SMALL);
    }

    @Test
    void comingBatchIsReadAsItGrowsAndToItsSeal() {
        BatchWriter batch = journal().append();
        batch.add(ID, SMALL, 0);
        assertThat(journal().comingAfter(0)).isEmpty();
        batch.add(ID, LARGE, 0);
        assertThat(journal().comingAfter(1)).isEmpty();
        assertThat(journal().comingAfter(0).orElseThrow())
                .matches(coming -> coming.concerns(Set.of(ID)) && !coming.concerns(Set.of(ID + 1)));

        List<Change> seen = new ArrayList<>();
        journal().comingAfter(0).orElseThrow().read(Map.of(ID, TABLE), change -> {
            seen.add(change);
            if (seen.size() == 1) {
                batch.add(ID, LARGE, 0);
            } else if (seen.size() == 3) {
                batch.add(ID, SMALL, 0);
                batch.seal("checkpoint", Map.of(), Map.of());
            }
        });

        assertThat(seen).containsExactly(SMALL, LARGE, LARGE, SMALL);
        assertThat(journal().comingAfter(0)).isEmpty();
    }

    @Test
    void comingBatchFailsItsReaderUnlessJustThatIsSealed() {
        journal().addTable(TABLE, "mark");
        Map<String, Consumer<BatchWriter>> endings = Map.of(
                "written over", batch -> seal(LARGE),
                "abandoned", batch -> journal().withdrawUnsealed(),
                "too large a row",
                        batch -> {
                            batch.add(ID, new Change.Insert(TABLE, Row.of("x".repeat(5_000_000))), 0);
                            batch.seal("checkpoint", Map.of(), Map.of());
                        },
                "stalled", batch -> {},
                "broken", batch -> batch.seal("checkpoint", Map.of(), Map.of(ID, "reason")),
                "grown",
                        batch -> {
                            batch.redefine(ID, TABLE);
                            batch.seal("checkpoint", Map.of(), Map.of());
                        });

        endings.forEach((name, ending) -> {
            BatchWriter batch = journal().append();
            batch.add(ID, LARGE, 0);
            ComingBatch coming = journal().comingAfter(journal().head()).orElseThrow();

            assertThatThrownBy(
                            () -> coming.read(Map.of(ID, TABLE), change -> ending.accept(batch), Duration.ZERO), name)
                    .hasMessageContaining("could not be read while it was being written");
        });
    }

    @Test
    void damagedEntryIsRefused() throws SQLException {
        seal(SMALL);
        try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(StateFile.NAME))) {
            byte[] entry = Sql.one(file, "SELECT payload FROM entry", row -> row.getBytes(1));
            entry[entry.length / 2] ^= 1;
            Sql.update(file, "UPDATE entry SET payload = ?", (Object) entry);
        }

        assertThatThrownBy(() -> read(1)).hasMessageContaining("damaged");
    }

    @Test
    void onlyBatchesThatTheSlowestStreamHasPassedArePurged() {
        StreamId fast = new StreamId("pipe", "source", "fast");
        StreamId slow = new StreamId("pipe", "source", "slow");
        store.streams().subscribe(fast, Set.of(ID));
        store.streams().subscribe(slow, Set.of(ID));
        seal(SMALL);
        seal(SMALL);
        seal(SMALL);

        store.streams().acknowledge(fast, 3, 3);
        assertThat(batches()).containsExactly(1L, 2L, 3L);

        store.streams().acknowledge(slow, 1, 1);
        assertThat(batches()).containsExactly(2L, 3L);
        assertThat(read(2)).containsExactly(SMALL);
        assertThatThrownBy(() -> read(1)).hasMessageContaining("no longer holds batch 1");

        store.streams().remove(slow);
        assertThat(batches()).isEmpty();
    }

    @Test
    void aBacklogIsSummedOverAnyNumberOfBatches() {
        for (int batch = 0; batch < Journal.BATCHES_A_PAGE + 2; batch++) {
            seal(SMALL, SMALL);
        }

        assertThat(journal().backlogAfter(1, Set.of(ID)).changes()).isEqualTo(2L * (Journal.BATCHES_A_PAGE + 1));
        assertThat(journal().backlogAfter(0, Set.of(ID + 1))).isEqualTo(Backlog.NONE);
    }

    private Journal journal() {
        return store.journal("source");
    }

    private void seal(Change... changes) {
        BatchWriter batch = journal().append();
        List.of(changes).forEach(change -> batch.add(ID, change, 0));
        batch.seal("checkpoint", Map.of(), Map.of());
    }

    private List<Long> batches() {
        return journal().batchesAfter(0, 10, Set.of(ID)).stream()
                .map(Journal.Batch::number)
                .toList();
    }

    private List<Change> read(long batch) {
        List<Change> changes = new ArrayList<>();
        journal().read(batch - 1, batch, Map.of(ID, TABLE), changes::add);
        return changes;
    }
}
