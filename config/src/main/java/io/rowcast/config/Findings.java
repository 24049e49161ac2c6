package io.rowcast.config;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The problems of one file, gathered so that a person sees them all at once. */
final class Findings {
    private static final char NO_BREAK_SPACE = 0xA0;

    private final String file;
    private final List<String> lines;
    // Sorted by line, and without the repeats that an alias would cause.
    private final Map<Integer, Set<Problem>> byLine = new TreeMap<>();

    Findings(String file, String text) {
        this.file = file;
        this.lines = text.lines().toList();
    }

    Location at(int line) {
        return new Location(file, line);
    }

    void add(int line, String what, String fix) {
        // Text pasted from a web page looks right, so the message has to point at what cannot be seen.
        if (line <= lines.size() && lines.get(line - 1).indexOf(NO_BREAK_SPACE) >= 0) {
            fix = "retype the no-break spaces in this line as ordinary ones, or else " + fix;
        }
        byLine.computeIfAbsent(line, unused -> new LinkedHashSet<>()).add(at(line).problem(what, fix));
    }

    /** Adds a problem after which nothing more can be read. */
    RowcastException fatal(int line, String what, String fix) {
        add(line, what, fix);
        return failure();
    }

    void throwIfAny() {
        if (!byLine.isEmpty()) {
            throw failure();
        }
    }

    private RowcastException failure() {
        return RowcastException.setup(
                byLine.values().stream().flatMap(Set::stream).toList());
    }
}
