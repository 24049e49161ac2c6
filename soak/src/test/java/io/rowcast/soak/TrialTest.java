package io.rowcast.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Folders;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The short run: each kind of fault and each engine, with real processes. */
@EnabledOnOs(OS.LINUX)
@Execution(ExecutionMode.CONCURRENT)
class TrialTest {
    /** Not a {@code TempDir}, so that a failure keeps its logs. */
    private final Path folder = Folders.temporary("rowcast-soak");

    private Trial trial(String scenario, long seed, int faults) {
        return new Trial(
                new Trial.Plan(Scenario.named(scenario).get(0), seed, faults, Deadline.after(Duration.ofDays(1))),
                Launcher.plain(),
                folder);
    }

    @ParameterizedTest
    @CsvSource({"postgresql-log/node, 0, 7", "sqlite-trigger/sites, 7, 2"})
    void aShortRunPasses(String scenario, long seed, int faults) {
        Trial.Verdict verdict = trial(scenario, seed, faults).run();

        assertThat(verdict.failure()).isEmpty();
        assertThat(verdict.faults()).hasSize(faults);
        assertThat(verdict.transactions()).isGreaterThan(faults);
        Folders.delete(folder);
    }

    @Test
    void aFailureNamesItsSeedScenarioAndFaultsAndKeepsTheLogs() {
        Trial.Verdict verdict = trial("sqlite-trigger/node", 3, 5).run(stage -> {
            try (Client target = new Client(stage.target)) {
                target.execute("DELETE FROM entry WHERE writer = 1 AND step = 2");
            }
        });

        assertThat(verdict.faults()).isEmpty();
        assertThat(verdict.failure().orElseThrow())
                .contains(
                        "FAILED: lost: writer 1",
                        "scripts/soak --seed 3 --faults 5 sqlite-trigger/node",
                        "kill -9 of the node");
        assertThat(folder.resolve("sqlite-trigger-node-3/node/log")).content().contains("streaming");
        Folders.delete(folder);
    }
}
