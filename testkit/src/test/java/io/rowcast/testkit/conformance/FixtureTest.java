package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Harness;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The suite proves little unless its tools do what they say. */
@ParameterizedClass
@MethodSource("engines")
class FixtureTest {
    @Parameter
    Engine engine;

    @TempDir
    Path folder;

    static Stream<Engine> engines() {
        return Stream.of(Engine.POSTGRESQL, Engine.SQLITE);
    }

    @Test
    void restoreUndoesWhatCameAfterTheBackup() {
        try (Fixture database = engine.create("source", folder)) {
            database.execute(
                    Harness.PLAIN_TABLE, "CREATE INDEX both_ways ON t (v, id)", "INSERT INTO t VALUES (1, NULL)");
            database.addTrigger("rowcast_example", "INSERT", "t", "DELETE FROM t");
            database.dropOneCaptureTrigger("t");
            Runnable restore = database.backUp();
            database.execute("DROP TABLE t");

            restore.run();

            database.addIdleTrigger("t");
            database.execute("INSERT INTO t VALUES (2, 'b')");
            assertThat(database.rows("t")).containsExactly("1|<null>", "2|b");
            assertThat(database.indexes("t")).contains("v,id");
        }
    }

    @Test
    void workloadFillsEveryTableAndMakesEveryKindOfChange() {
        try (Fixture database = engine.create("source", folder)) {
            Workload workload = new Workload(database, 1);
            Set<String> filled = new HashSet<>();
            List<String> statements = new ArrayList<>();
            for (int round = 0; round < 4; round++) {
                statements.addAll(workload.run(100));
                workload.tables().stream()
                        .filter(table -> database.count(table) > 1)
                        .forEach(filled::add);
            }

            assertThat(filled).containsAll(workload.tables());
            assertThat(statements)
                    .contains("ROLLBACK")
                    .anyMatch(statement -> statement.startsWith("UPDATE parent SET id"))
                    .containsAnyElementsOf(
                            workload.tables().stream().map(database::truncate).toList());
        }
    }
}
