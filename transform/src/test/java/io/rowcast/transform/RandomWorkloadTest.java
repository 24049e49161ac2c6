package io.rowcast.transform;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After any changes, the target holds what loading the final source rows would give. */
class RandomWorkloadTest extends Fixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "columns: {id: {script: id * 7, key: true}, v: {hash: amount}}",
                "columns: {id: {hash: id}, v: {script: 'amount > 2 ? amount : drop()'}}",
                "columns: {id: id, n: {multiply: [1, 2]}, v: {script: 'shop ?? drop()'}}",
                "columns: {id: id, f: {multiply: {columns: [shop, amount]}}, v: {variable: column_value}}",
                "columns: {id: id, f: {multiply: 'SELECT :shop'}, v: {copy_if_changed: amount}}",
                "columns: {shop: {script: 'shop ?? 0', key: true}, total: {additive: amount}}",
                "columns: {id: id, total: {additive: amount}}",
                "[{columns: {id: id, a: {script: 'shop ?? 0'}}}, {columns: {id: id, b: {script: 'amount ?? 0'}}}]",
                "[{columns: {id: {copy: id, key: true}, k: {const: a, key: true}, v: shop}},"
                        + " {columns: {id: {copy: id, key: true}, k: {const: b, key: true}, v: amount}}]"
            })
    void theTargetEqualsALoadOfTheSource(String into) {
        queries.answers.putAll(Map.of("1", List.of("a", "b"), "2", List.of("b", "c"), "3", List.of("d")));
        List<TableTransform> transforms = bindAll(mappings(SALE, into));
        assertThat(problems).isEmpty();
        Random random = new Random(20240330);
        // Each mapping gets rows of its own, as if from a table of its own.
        Map<TableTransform, Map<Integer, String>> sources = new HashMap<>();
        ModelTarget target = new ModelTarget();
        for (int step = 0; step < 1000; step++) {
            TableTransform transform = transforms.get(random.nextInt(transforms.size()));
            transform.apply(next(sources.computeIfAbsent(transform, unused -> new HashMap<>()), random), target::apply);

            ModelTarget loaded = new ModelTarget();
            sources.forEach((each, rows) ->
                    rows.values().forEach(row -> each.apply(change(SALE, null, row), loaded::apply)));
            assertThat(target.rows()).as("after step %d", step).isEqualTo(loaded.rows());
        }
    }

    private static Change next(Map<Integer, String> rows, Random random) {
        if (random.nextInt(100) == 0) {
            rows.clear();
            return change(SALE, null, null);
        }
        int id = random.nextInt(8);
        String before = rows.remove(id);
        if (before != null && random.nextInt(4) == 0) {
            return change(SALE, before, null);
        }
        int other = random.nextInt(8);
        int key = rows.containsKey(other) ? id : other;
        rows.put(key, (key + "|" + random.nextInt(4) + "|" + random.nextInt(6)).replace("|0", "|"));
        return change(SALE, before, rows.get(key));
    }
}
