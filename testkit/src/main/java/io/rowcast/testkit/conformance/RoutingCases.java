package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Harness;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each target holds its share, and nothing else. */
public interface RoutingCases extends Harness {
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("io.rowcast.testkit.conformance.RandomWorkloadCases#seeds")
    default void afterARandomWorkloadEachTargetEqualsTheRoutedAndTransformedSource(int seed) {
        List<Fixture> targets = List.of(target(), addTarget("second"), addTarget("third"));
        rowcast().pipes("main: from: source, to: [target, second, third], " + RoutedWorkload.TABLES);
        RoutedWorkload workload = new RoutedWorkload(source(), seed);
        for (int transactions : new int[] {30, 3, 20, 80, 10}) {
            workload.run(transactions);
            drain();
            targets.forEach(workload::assertShareOf);
        }
    }

    @Test
    default void everyKindOfRouteChoosesAlikeInTheLoadAndTheStream() {
        Fixture south = addTarget("south");
        rowcast().pipes("""
                main: from: source, to: [target, south], tables: [
                  {name: by_column, route: {column: site}},
                  {name: by_script, route: {script: "zone == 1 ? 'target' : zone == 2 ? 'south' : null"}},
                  {name: by_target, route: {script: "site == target_id"}},
                  {name: by_lookup, route: {lookup: {table: area, column: zone, key: zone, external_id: site}}},
                  {name: by_query, route: {query: "SELECT site FROM area WHERE zone = :zone"}},
                  {name: by_parent, route: {parent: {table: by_column, columns: [id]}}},
                  {name: filtered, filter: "zone == 1"}]""");
        List<String> routed = List.of("by_column", "by_script", "by_target", "by_lookup", "by_query", "by_parent");
        Consumer<String> onEach = statement -> Stream.concat(routed.stream(), Stream.of("filtered"))
                .forEach(table -> source().execute(statement.formatted(table)));
        Runnable assertShares = () -> {
            drain();
            for (String table : routed) {
                assertThat(target().rows(table)).as(table).isEqualTo(source().rows(table + " WHERE zone = 1"));
                assertThat(south.rows(table)).as(table).isEqualTo(source().rows(table + " WHERE zone = 2"));
            }
            assertThat(south.rows("filtered")).isEqualTo(source().rows("filtered WHERE zone = 1"));
        };
        source().execute(
                        "CREATE TABLE area (zone integer PRIMARY KEY, site varchar(10))",
                        "INSERT INTO area VALUES (1, 'target'), (2, 'south')");
        onEach.accept("CREATE TABLE %s (id integer PRIMARY KEY, zone integer, site varchar(10), v varchar(10))");

        onEach.accept("INSERT INTO %s VALUES (1, 1, 'target', 'a'), (2, 2, 'south', 'b'), (3, NULL, NULL, 'c')");
        assertShares.run();
        assertThat(target().objects()).doesNotContain("area");

        onEach.accept("INSERT INTO %s VALUES (4, 1, 'target', 'd'), (5, 2, 'south', 'e'), (6, 9, 'SOUTH', 'f')");
        onEach.accept("UPDATE %s SET zone = 2, site = 'south' WHERE id = 1");
        onEach.accept("UPDATE %s SET zone = 1, site = 'target' WHERE id = 3");
        onEach.accept("UPDATE %s SET v = 'later' WHERE id = 2");
        assertShares.run();
        south.assertHolds("by_column WHERE id = 1", "1|2|south|a");

        onEach.accept("UPDATE %s SET zone = NULL, site = NULL WHERE id = 1");
        onEach.accept("DELETE FROM %s WHERE id IN (2, 4)");
        assertShares.run();
        south.assertHolds("by_column", "5|2|south|e");
    }
}
