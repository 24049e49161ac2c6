package io.rowcast.bench;

import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing. */
final class Samples {
    private final List<Double> values = new ArrayList<>();

    void add(double value) {
        values.add(value);
    }

    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The least value that this percentage of the values do not exceed. */
    double percentile(int percent) {
        return values.stream().sorted().toList().get((values.size() * percent + 99) / 100 - 1);
    }
}
