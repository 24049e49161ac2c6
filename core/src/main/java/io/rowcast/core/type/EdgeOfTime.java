package io.rowcast.core.type;

import org.jspecify.annotations.Nullable;

/** The dates and times that {@code java.time} has no value for. */
public enum EdgeOfTime {
    BEFORE_ALL("-infinity"),
    AFTER_ALL("infinity"),
    END_OF_DAY("24:00:00");

    private final String text;

    EdgeOfTime(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }

    static @Nullable EdgeOfTime parse(String text) {
        for (EdgeOfTime edge : values()) {
            if (edge.text.equals(text)) {
                return edge;
            }
        }
        return null;
    }
}
