package io.rowcast.transform;

import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says which target rows one source row makes. */
@FunctionalInterface
interface Multiplier {
    int MOST_ROWS = 10_000;
    Multiplier NONE = row -> Part.ONLY;

    /** One of those rows: what tells it from the others, and the value of the column that it stands for. */
    record Part(Object label, @Nullable Object value) {
        static final Part WHOLE = new Part("", null);
        private static final Map<String, Part> ONLY = Map.of("", WHOLE);
    }

    /** The parts in order, by the text of their labels. */
    Map<String, Part> partsOf(Row row);

    static Multiplier of(Value.Labelled labelled) {
        return row -> {
            Fields fields = row.fields();
            Map<String, Part> parts = new LinkedHashMap<>();
            for (int at = 0; at < labelled.labels().size(); at++) {
                Object label = labelled.labels().get(at);
                Object value = labelled.columns().isEmpty()
                        ? label
                        : labelled.columns().get(at).in(fields);
                if (value != null) {
                    parts.put(Kinds.canonical(label), new Part(label, value));
                }
            }
            return parts;
        };
    }

    static Multiplier of(Lookup lookup) {
        return row -> {
            Map<String, Part> parts = new LinkedHashMap<>();
            for (Object label : lookup.results(row)) {
                if (label != null) {
                    parts.put(Kinds.canonical(label), new Part(label, null));
                }
            }
            return parts;
        };
    }
}
