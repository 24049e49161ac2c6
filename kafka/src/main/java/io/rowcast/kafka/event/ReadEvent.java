package io.rowcast.kafka.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A message of a topic in Debezium's format, parsed but with its values still as JSON.
 *
 * @param key a null node if there is none
 * @param envelope a null node for a tombstone
 * @param schema the envelope's; a missing node if there is none
 * @param exact by {@code after.COLUMN} or {@code before.COLUMN}: a PostgreSQL source's own text, where Rowcast found that the JSON loses some
 */
public record ReadEvent(
        Kind kind, JsonNode key, JsonNode keySchema, JsonNode envelope, JsonNode schema, Map<String, String> exact) {
    private static final long NANOS_IN_MILLI = 1_000_000;
    private static final Pattern SEQUENCE = Pattern.compile("\\[\"(\\d{1,18})\"");
    private static final String EXACT = "rowcast.";

    /** What an event tells of. A snapshot's read counts as a create. */
    public enum Kind {
        CREATE,
        UPDATE,
        DELETE,
        TRUNCATE,
        TOMBSTONE
    }

    /** Reads the messages of one topic, on one thread. */
    public static final class Parser {
        private final ConnectJson keys = new ConnectJson();
        private final ConnectJson values = new ConnectJson();

        /** Throws {@link Unreadable} if it is no change event. */
        public ReadEvent parse(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
            ConnectJson.Parsed body = part(values, value, "its value");
            ConnectJson.Parsed head = part(keys, key, "its key");
            JsonNode fields = head.payload();
            if (!fields.isNull() && !(fields.isObject() && !fields.isEmpty())) {
                throw new Unreadable("its key is not a JSON object of the key's columns");
            }
            ReadEvent event = new ReadEvent(
                    kind(body.payload()),
                    fields,
                    head.schema(),
                    body.payload(),
                    body.schema(),
                    body.payload().path("source").path("connector").asText().equals("postgresql")
                            ? exact(headers)
                            : Map.of());
            if (event.hasRow() && event.kind() != Kind.DELETE && !event.after().isObject()) {
                throw new Unreadable("it has no row in `after`");
            } else if (!event.before().isObject()
                    && !event.before().isNull()
                    && !event.before().isMissingNode()) {
                throw new Unreadable("its `before` is no row");
            }
            return event;
        }

        private static Map<String, String> exact(Headers headers) {
            Map<String, String> texts = new HashMap<>();
            for (Header header : headers) {
                if (header.key().startsWith(EXACT) && header.value() != null) {
                    texts.put(header.key().substring(EXACT.length()), new String(header.value(), UTF_8));
                }
            }
            return texts;
        }

        private static ConnectJson.Parsed part(ConnectJson json, byte @Nullable [] bytes, String subject) {
            try {
                return json.parse(bytes);
            } catch (Unreadable unreadable) {
                throw unreadable.of(subject);
            }
        }

        private static Kind kind(JsonNode envelope) {
            if (envelope.isNull()) {
                return Kind.TOMBSTONE;
            }
            return switch (envelope.path("op").asText()) {
                case "c", "r" -> Kind.CREATE;
                case "u" -> Kind.UPDATE;
                case "d" -> Kind.DELETE;
                case "t" -> Kind.TRUNCATE;
                default ->
                    throw new Unreadable(
                            "it is no change event, since it has no `op` of c, r, u, d or t",
                            "see to what wrote it; a connector must not flatten its events");
            };
        }
    }

    public boolean hasRow() {
        return kind != Kind.TRUNCATE && kind != Kind.TOMBSTONE;
    }

    public JsonNode before() {
        return envelope.path("before");
    }

    public JsonNode after() {
        return envelope.path("after");
    }

    public List<String> keyNames() {
        return key.properties().stream().map(Map.Entry::getKey).toList();
    }

    /** When the connector made it, in nanoseconds; zero if it does not say. */
    public long madeAt() {
        return nanos(envelope);
    }

    /** When the source committed it, likewise. */
    public long committedAt() {
        return nanos(envelope.path("source"));
    }

    /** Its place in a PostgreSQL source's log; zero if it has none. */
    public long logPlace() {
        return envelope.path("source").path("lsn").longValue();
    }

    /** Whether its connector fills the old row with made-up values where the source gave only the key. */
    public boolean mayHaveFiller() {
        return envelope.path("source").path("connector").asText("postgresql").equals("postgresql") && !isRowcasts();
    }

    /** MySQL's log has nothing of the rows that a cascade changes, and only Rowcast works them out. */
    public boolean lacksCascades() {
        String connector = envelope.path("source").path("connector").asText();
        return (connector.equals("mysql") || connector.equals("mariadb")) && !isRowcasts();
    }

    /** The place in a PostgreSQL source's log of the last commit before its transaction; zero if it does not say. */
    public long priorCommit() {
        Matcher sequence =
                SEQUENCE.matcher(envelope.path("source").path("sequence").asText());
        return sequence.lookingAt() ? Long.parseLong(sequence.group(1)) : 0;
    }

    /** Whether it comes from the source's log, and not from a snapshot. */
    public boolean isLogged() {
        return logPlace() != 0 && !envelope.path("op").asText().equals("r");
    }

    private boolean isRowcasts() {
        return envelope.path("source").path("version").asText().startsWith("rowcast");
    }

    private static long nanos(JsonNode times) {
        if (times.path("ts_ns").isIntegralNumber()) {
            return times.path("ts_ns").longValue();
        }
        return times.path("ts_us").isIntegralNumber()
                ? times.path("ts_us").longValue() * 1000
                : times.path("ts_ms").longValue() * NANOS_IN_MILLI;
    }
}
