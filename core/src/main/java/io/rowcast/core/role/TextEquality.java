package io.rowcast.core.role;

import java.util.List;

/** Gives the same for the texts that a column takes for equal, and for no others. It may ask the database, from any thread. */
@FunctionalInterface
public interface TextEquality {
    String fold(String text);

    /** Is another whenever the folding may be, though the column is declared as before. */
    default String version() {
        return "";
    }

    /** Whether a text that is not {@linkplain #expect expected} costs a round trip. */
    default boolean asksForEach() {
        return false;
    }

    /** Asks at once about texts that are soon to be folded. */
    default void expect(List<String> texts) {}
}
