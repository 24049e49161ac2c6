package io.rowcast.feed.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.Hashing;
import java.util.HexFormat;

/** Makes any name safe as a part of a file's name. */
final class FileNames {
    private static final int LONGEST = 150;

    private FileNames() {}

    /** Different names give different results. */
    static String safe(String name) {
        StringBuilder safe = new StringBuilder();
        for (byte part : name.getBytes(UTF_8)) {
            if (part > 0 && (Character.isLetterOrDigit(part) || part == '_' || part == '-')) {
                safe.append((char) part);
            } else {
                safe.append('%').append(HexFormat.of().withUpperCase().toHexDigits(part));
            }
        }
        return safe.length() <= LONGEST ? safe.toString() : safe.substring(0, LONGEST) + "-" + Hashing.digest(name);
    }
}
