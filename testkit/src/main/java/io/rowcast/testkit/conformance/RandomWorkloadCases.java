package io.rowcast.testkit.conformance;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Harness;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** For any workload, the target ends equal to the source. {@code -Drowcast.seeds=N} tries more of them. */
public interface RandomWorkloadCases extends Harness {
    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("rowcast.seeds", 2));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("io.rowcast.testkit.conformance.RandomWorkloadCases#seeds")
    default void randomWorkloadConvergesByTheFastAndTheOrderedPath(int seed) {
        Fixture ordered = addTarget("ordered");
        Fixture passive = addTarget("passive");
        Workload.createOn(passive, "DEFERRABLE");
        Fixture moving = addTarget("moving");
        Workload.createOn(moving, "ON UPDATE CASCADE");
        rowcast().pipes("main: from: source, to: [target, ordered, passive, moving], tables: ['*']");
        Workload workload = new Workload(source(), seed);
        workload.run(60);
        drain();
        workload.tables().forEach(ordered::addIdleTrigger);

        String[] tables = workload.tables().toArray(String[]::new);
        for (int transactions : new int[] {3, 10, 100, 5, 30, 200}) {
            List<String> statements = workload.run(transactions);
            try {
                assertConverges(tables);
                assertEqual(ordered, tables);
                assertEqual(passive, tables);
                assertEqual(moving, tables);
            } catch (AssertionError failure) {
                throw new AssertionError(failure.getMessage() + "\nafter:\n" + String.join(";\n", statements), failure);
            }
        }
    }
}
