package io.rowcast.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Change;
import io.rowcast.database.ChangeLog;
import io.rowcast.store.scratch.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChainTest {
    private static final int SEEDS = 5000;

    @TempDir
    Path folder;

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {false, true})
    void changesRecordedLateReplayStrictlyFromStartToEnd(boolean keyed) {
        int reordered = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            History history = new History(seed, keyed, 2 + seed % 2);
            List<Change> replayed = replay(history);
            assertLeadsToTheEnd(seed, history, replayed);
            reordered += replayed.equals(asRecorded(history)) ? 0 : 1;
        }
        assertThat(reordered).isGreaterThan(SEEDS / 10);
    }

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {false, true})
    void changesRecordedAsTheyHappenedPassUnchanged(boolean keyed) {
        for (int seed = 0; seed < SEEDS; seed++) {
            History history = new History(seed, keyed, 1);

            assertThat(replay(history)).as("seed %d", seed).isEqualTo(asRecorded(history));
        }
    }

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {false, true})
    void changesThatTheDepthsDoNotBetrayReplayStrictlyOnceTheSourceIsAsked(boolean keyed) {
        for (int seed = 0; seed < SEEDS / 5; seed++) {
            History history = new History(seed, keyed, 2 + seed % 2);
            history.hideDepths();
            if (!history.truncates()) {
                assertLeadsToTheEnd(seed, history, replay(history, peek(history)));
            }
        }
    }

    @ParameterizedTest(name = "keyed: {0}")
    @ValueSource(booleans = {false, true})
    void askingTheSourceDropsNoChangeThatWasRecordedAsItHappened(boolean keyed) {
        for (int seed = 0; seed < SEEDS / 5; seed++) {
            History history = new History(seed, keyed, 1);
            assertThat(replay(history, peek(history))).as("seed %d", seed).isEqualTo(asRecorded(history));
        }
    }

    private static ChangeLog.Peek peek(History history) {
        return (table, reader) -> reader.accept(history.snapshot());
    }

    private static void assertLeadsToTheEnd(int seed, History history, List<Change> replayed) {
        try {
            assertThat(history.playStrictly(replayed)).containsExactlyInAnyOrderElementsOf(history.rows);
        } catch (AssertionError failure) {
            throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
        }
    }

    private static List<Change> asRecorded(History history) {
        return history.recorded.stream().map(ChangeLog.Recorded::change).toList();
    }

    private List<Change> replay(History history) {
        return replay(history, null);
    }

    private List<Change> replay(History history, ChangeLog.Peek peek) {
        Scratch scratch = new Scratch(folder);
        try (Traces traces = new Traces(scratch)) {
            history.recorded.forEach(traces::add);
            try (Chain chain = new Chain(traces, scratch)) {
                if (!chain.solve(
                        peek == null
                                ? Starts.UNKNOWN
                                : LiveStarts.of(traces, scratch, history.recorded::forEach, peek))) {
                    return asRecorded(history);
                }
                List<Change> replayed = new ArrayList<>();
                try (Replay replay = new Replay(traces, chain, scratch, (change, place) -> replayed.add(change))) {
                    asRecorded(history).forEach(replay);
                }
                return replayed;
            }
        }
    }
}
