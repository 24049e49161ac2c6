package io.rowcast.database.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.Sql;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Text as the server reads and writes it. Its character sets differ from Java's in small ways, so it is asked for them. */
final class ServerText {
    private static final Map<String, Charset> UNICODE = Map.of(
            "utf16",
            StandardCharsets.UTF_16BE,
            "utf16le",
            StandardCharsets.UTF_16LE,
            "utf32",
            Charset.forName("UTF-32BE"));

    private final Server server;
    private final IntFunction<String> characterSetOfCollation;
    private final Map<String, UnaryOperator<Bytes>> converters = new HashMap<>();
    private final Map<Integer, String> characterSets = new HashMap<>();

    ServerText(Server server) {
        this(server, id -> characterSetOf(server, id));
    }

    ServerText(Server server, IntFunction<String> characterSetOfCollation) {
        this.server = server;
        this.characterSetOfCollation = characterSetOfCollation;
    }

    static String characterSet(String collation) {
        return collation.split("_", -1)[0];
    }

    /** Turns text in a collation's character set into UTF-8. Without a collation, bytes stay as they are. */
    UnaryOperator<Bytes> toUtf8(String collation) {
        return converters.computeIfAbsent(characterSet(collation), this::converter);
    }

    /** The same, by a collation's number. */
    UnaryOperator<Bytes> toUtf8(int collation) {
        return toUtf8(characterSets.computeIfAbsent(collation, characterSetOfCollation::apply));
    }

    /** The newest collations have no number in the catalog, and all are of Unicode. */
    private static String characterSetOf(Server server, int collation) {
        return server.call(connection -> Sql.first(
                        connection,
                        "SELECT character_set_name FROM information_schema.collations WHERE id = ?",
                        row -> row.getString(1),
                        collation)
                .orElse("utf8mb4"));
    }

    private UnaryOperator<Bytes> converter(String name) {
        Charset unicode = UNICODE.get(name);
        if (name.isEmpty() || name.equals("binary") || name.startsWith("utf8")) {
            return UnaryOperator.identity();
        } else if (unicode != null) {
            // Java would take a leading U+FEFF of UTF-32 for a byte order mark, so a space goes first.
            byte[] space = " ".getBytes(unicode);
            return text -> {
                byte[] spaced = ByteBuffer.allocate(space.length + text.remaining())
                        .put(space)
                        .put(text.toArray())
                        .array();
                return new Bytes(new String(spaced, unicode).getBytes(UTF_8)).skip(1);
            };
        }
        byte[] everyByte = new byte[256];
        IntStream.range(0, everyByte.length).forEach(code -> everyByte[code] = (byte) code);
        if (server.call(connection -> Sql.test(
                connection,
                "SELECT maxlen = 1 FROM information_schema.character_sets WHERE character_set_name = ?",
                name))) {
            return byTable(ask(name, everyByte).utf8());
        }
        byte[] ascii = Arrays.copyOf(everyByte, 128);
        boolean keepsAscii = Arrays.equals(ask(name, ascii).toArray(), ascii);
        return text -> keepsAscii && text.isAscii() ? text : ask(name, text.toArray());
    }

    private static UnaryOperator<Bytes> byTable(String characters) {
        boolean keepsAscii = IntStream.range(0, 128).allMatch(code -> characters.charAt(code) == code);
        return text -> {
            if (keepsAscii && text.isAscii()) {
                return text;
            }
            char[] converted = new char[text.remaining()];
            for (int i = 0; i < converted.length; i++) {
                converted[i] = characters.charAt(text.next());
            }
            return new Bytes(new String(converted).getBytes(UTF_8));
        };
    }

    private Bytes ask(String characterSet, byte[] text) {
        String sql = "SELECT CAST(CONVERT(CONVERT(? USING " + characterSet + ") USING utf8mb4) AS BINARY)";
        return new Bytes(server.call(connection -> Sql.one(connection, sql, row -> row.getBytes(1), text)));
    }

    /** A double as MySQL writes it inside JSON. */
    String inJson(double number) {
        String digits = Double.toString(number);
        String sql = "SELECT CAST(CAST(" + (digits.contains("E") ? digits : digits + "E0") + " AS JSON) AS CHAR)";
        return server.call(connection -> Sql.one(connection, sql, row -> row.getString(1)));
    }
}
