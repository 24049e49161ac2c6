package io.rowcast.core;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Matches a name that a person typed, or another engine spelled, against a catalog's names. */
public final class Names {
    private static final int SHORTEST_SLIP = 4;
    private static final String SERIAL = "\\d|[_-].$";

    private Names() {}

    /** The candidate spelled exactly so, or else the only one that differs just in letter case. */
    public static <T> Optional<T> find(String name, Collection<T> candidates, Function<T, String> spelling) {
        List<T> alike = candidates.stream()
                .filter(candidate -> spelling.apply(candidate).equalsIgnoreCase(name))
                .toList();
        return alike.size() == 1
                ? Optional.of(alike.get(0))
                : alike.stream()
                        .filter(candidate -> spelling.apply(candidate).equals(name))
                        .findFirst();
    }

    /** Lowers A to Z and no other letter, as SQLite does to compare names, and texts under NOCASE. */
    public static String smallAscii(String text) {
        char[] letters = text.toCharArray();
        for (int at = 0; at < letters.length; at++) {
            if (letters[at] >= 'A' && letters[at] <= 'Z') {
                letters[at] = Character.toLowerCase(letters[at]);
            }
        }
        return new String(letters);
    }

    /** The candidate that the fewest edits turn {@code name} into. */
    public static Optional<String> nearest(String name, Collection<String> candidates) {
        String typed = name.toLowerCase(Locale.ROOT);
        return candidates.stream().min(Comparator.comparingInt(each -> edits(typed, each.toLowerCase(Locale.ROOT))));
    }

    /** Whether one is likely to be the other mistyped. Short names, and those of a series such as log_1 and log_2, are not. */
    public static boolean isSlip(String typed, String other) {
        String from = typed.toLowerCase(Locale.ROOT);
        String to = other.toLowerCase(Locale.ROOT);
        if (from.equals(to)) {
            return !typed.equals(other);
        }
        boolean swapped = Arrays.equals(
                from.chars().sorted().toArray(), to.chars().sorted().toArray());
        return Math.max(from.length(), to.length()) >= SHORTEST_SLIP
                && edits(from, to) <= (swapped ? 2 : 1)
                && !from.replaceAll(SERIAL, "").equals(to.replaceAll(SERIAL, ""));
    }

    private static int edits(String from, String to) {
        int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = costs[0];
            costs[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(replace, Math.min(costs[j], costs[j - 1]) + 1);
            }
        }
        return costs[to.length()];
    }
}
