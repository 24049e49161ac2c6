package io.rowcast.testkit.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowcast.testkit.Fixture;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One line of the table of values for a source engine, which is a resource beside this class.
 *
 * @param type the column's declared type on the source
 * @param literal the value, in the source's SQL
 * @param expected the value in the target's SQL, {@code STOP}, or empty if the target is of the source's engine
 */
record ValueCase(String type, String literal, String expected) {
    private static final Pattern SEPARATOR = Pattern.compile(" +\\| +");

    static List<ValueCase> between(Fixture source, Fixture target) {
        try (InputStream table = requireNonNull(ValueCase.class.getResourceAsStream(source.engine() + "-values.txt"))) {
            List<List<String>> lines = new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> SEPARATOR.splitAsStream(line).toList())
                    .toList();
            boolean alike = source.engine().equals(target.engine());
            int column = lines.get(0).indexOf(target.engine());
            return lines.stream()
                    .skip(1)
                    .map(cells -> new ValueCase(cells.get(0), cells.get(1), alike ? "" : cells.get(column)))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    boolean stops() {
        return expected.equals("STOP");
    }

    @Override
    public String toString() {
        return type + " " + literal;
    }
}
