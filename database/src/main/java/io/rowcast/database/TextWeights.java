package io.rowcast.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.role.TextEquality;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives the weights by which a database compares texts.
 *
 * <p>Asking for each text would take a round trip for each row. Under most collations a text weighs what its characters
 * do, one after another, and those are few enough to remember. That fails where letters combine, as "ch" does in Czech, so
 * each pair of neighbours is weighed too. Only a text with a pair that differs from its parts is asked for whole.
 */
public final class TextWeights implements TextEquality {
    private static final int MOST_REMEMBERED = 20_000;
    private static final int MOST_AT_ONCE = 200;

    private final UnaryOperator<List<String>> database;
    private final Map<String, String> known = new HashMap<>();

    /** {@code database} weighs some texts, in their order. */
    public TextWeights(UnaryOperator<List<String>> database) {
        this.database = database;
    }

    @Override
    public synchronized String fold(String text) {
        if (known.size() > MOST_REMEMBERED) {
            known.clear();
        }
        List<String> letters = text.codePoints().mapToObj(Character::toString).toList();
        List<String> pairs = IntStream.range(1, letters.size())
                .mapToObj(at -> letters.get(at - 1) + letters.get(at))
                .toList();
        learn(Stream.concat(letters.stream(), pairs.stream()), text);
        if (IntStream.range(0, pairs.size())
                .allMatch(at -> weight(pairs.get(at)).equals(weight(letters.get(at)) + weight(letters.get(at + 1))))) {
            return letters.stream().map(this::weight).collect(joining());
        }
        learn(Stream.of(text), text);
        return weight(text);
    }

    private void learn(Stream<String> pieces, String whole) {
        List<String> missing = new ArrayList<>(
                pieces.filter(piece -> !known.containsKey(piece)).distinct().toList());
        if (!missing.isEmpty() && !missing.contains(whole)) {
            missing.add(whole);
        }
        for (int from = 0; from < missing.size(); from += MOST_AT_ONCE) {
            List<String> some = missing.subList(from, Math.min(missing.size(), from + MOST_AT_ONCE));
            List<String> weights = database.apply(some);
            IntStream.range(0, some.size()).forEach(at -> known.put(some.get(at), weights.get(at)));
        }
    }

    private String weight(String text) {
        return requireNonNull(known.get(text));
    }
}
