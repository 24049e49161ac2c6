package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Session;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A value arrives exactly, by every route, or its stream stops. */
public interface ValueCases extends Harness {
    @TestFactory
    default Stream<DynamicTest> valueArrivesExactlyByEveryRoute() {
        List<ValueCase> cases = ValueCase.between(source(), target()).stream()
                .filter(value -> !value.stops())
                .toList();
        List<String> types = cases.stream().map(ValueCase::type).distinct().toList();
        for (int number = 0; number < types.size(); number++) {
            source().execute(
                            "CREATE TABLE keyed%d (id integer PRIMARY KEY, line integer, v %s)"
                                    .formatted(number, types.get(number)),
                            "CREATE TABLE keyless%d (line integer, kept integer, v %s)"
                                    .formatted(number, types.get(number)));
        }
        Session writer = source().openAwkwardly();
        // In a step, %1$d numbers the type's tables, %2$d is the case's line and %3$s its literal.
        Consumer<String> forEachCase = step -> IntStream.range(0, cases.size())
                .forEach(line -> writer.execute(source().awkwardly(step.formatted(
                        types.indexOf(cases.get(line).type()),
                        line,
                        cases.get(line).literal()))));

        forEachCase.accept(
                "INSERT INTO keyed%1$d VALUES (1000 + %2$d, %2$d, %3$s), (2000 + %2$d, %2$d, NULL), (3000 + %2$d, %2$d, NULL)");
        forEachCase.accept("INSERT INTO keyless%1$d VALUES (%2$d, 0, %3$s)");
        drain();
        forEachCase.accept("UPDATE keyed%1$d SET v = %3$s WHERE id = 2000 + %2$d");
        forEachCase.accept("INSERT INTO keyed%1$d VALUES (4000 + %2$d, %2$d, %3$s)");
        forEachCase.accept("INSERT INTO keyless%1$d VALUES (%2$d, 2, %3$s)");
        drain();
        IntStream.range(0, types.size()).forEach(number -> target().addIdleTrigger("keyed" + number));
        forEachCase.accept("UPDATE keyed%1$d SET v = %3$s WHERE id = 3000 + %2$d");
        forEachCase.accept("INSERT INTO keyed%1$d VALUES (5000 + %2$d, %2$d, %3$s)");
        forEachCase.accept("UPDATE keyless%1$d SET kept = 1 WHERE line = %2$d AND kept = 0");
        forEachCase.accept("DELETE FROM keyless%1$d WHERE line = %2$d AND kept = 2");
        drain();

        return IntStream.range(0, cases.size())
                .mapToObj(line -> dynamicTest(cases.get(line).toString(), () -> {
                    ValueCase value = cases.get(line);
                    String rows = types.indexOf(value.type()) + " WHERE line = " + line;
                    String expected = (value.expected().isEmpty()
                                    ? source().exactly("v", "FROM keyed" + rows)
                                    : target().exactly(value.expected(), ""))
                            .get(0);
                    assertThat(target().exactly("v", "FROM keyed" + rows + " ORDER BY id"))
                            .as("%s by load, update, ordered update, insert and ordered insert", value)
                            .isEqualTo(Collections.nCopies(5, expected));
                    assertThat(target().exactly("v", "FROM keyless" + rows))
                            .as("%s in a keyless table", value)
                            .containsExactly(expected);
                }));
    }

    /** Each value has a pipe of its own for each route, so each stops on its own. */
    @TestFactory
    default Stream<DynamicTest> valueThatTheTargetCannotHoldStopsItsStream() {
        Map<String, ValueCase> tables = new TreeMap<>();
        for (ValueCase value : ValueCase.between(source(), target())) {
            if (value.stops()) {
                tables.put("loaded" + tables.size(), value);
                tables.put("captured" + tables.size(), value);
            }
        }
        if (tables.isEmpty()) {
            return Stream.empty();
        }
        rowcast()
                .pipes(tables.keySet().stream()
                        .map(table -> table + ": from: source, to: [target], tables: [" + table + "]")
                        .toArray(String[]::new));
        tables.forEach((table, value) ->
                source().execute("CREATE TABLE " + table + " (id integer PRIMARY KEY, awkward " + value.type() + ")"));
        String errors = "";
        for (String route : List.of("loaded", "captured")) {
            tables.forEach((table, value) -> {
                if (table.startsWith(route)) {
                    source().execute("INSERT INTO " + table + " VALUES (7, " + value.literal() + ")");
                }
            });
            errors = rowcast().runOnce().assertFails(3).err();
        }

        List<String> lines = errors.lines().toList();
        return tables.keySet().stream()
                .map(table -> dynamicTest(table + ": " + tables.get(table), () -> {
                    assertThat(lines)
                            .as("%s", tables.get(table))
                            .anySatisfy(line ->
                                    assertThat(line).contains("table " + table + ", key (id=7)", "awkward", "Fix:"));
                    assertThat(target().rows(table)).isEmpty();
                }));
    }
}
