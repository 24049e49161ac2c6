package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.KafkaBroker;
import io.rowcast.testkit.Message;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresFixture;
import io.rowcast.testkit.Rowcast;
import io.rowcast.testkit.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The events of the real Debezium, and Rowcast's own, on their way into a database. */
class DebeziumIntakeTest extends Scenario {
    /** A type, and values of it. Debezium's encodings are exact for these. */
    private static final List<List<String>> TYPES =
            """
            boolean | true | false
            smallint | -32768 | 32767
            bigint | -9223372036854775808 | 9223372036854775807
            real | 1.1 | NaN | -0 | 3.4028235e38
            double precision | 0.1 | -Infinity | 1e-300
            numeric(30,10) | -12345678901234567890.0123456789 | 0
            numeric | 1.5 | -0.000000000000000000001
            text | "\\ü😀 | \s
            varchar(10) | ab
            char(4) | ab
            bytea | \\x00ff | \\x
            date | 2024-02-29 | 0044-03-15 BC | infinity | -infinity
            time | 23:59:59.999999 | 00:00:00 | 24:00:00
            time(3) | 12:00:00.123
            timetz | 12:00:00.5+00
            timestamp | 2024-01-15 12:00:00.00012 | 1900-01-01 00:00:00.000001 | infinity | -infinity
            timestamp(3) | 2024-01-15 12:00:00.123 | 1969-12-31 23:59:59.999 | infinity
            timestamptz | 2024-01-15 12:00:00.00012+05:30 | infinity | 0044-03-15 12:00:00+00 BC
            interval | 04:05:06.789 | -00:00:01
            uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            json | {"a":  1.0} | null
            jsonb | {"a": [1, null]}
            xml | <a>b</a>
            bit(1) | 1
            bit(10) | 0010000011
            inet | 192.168.0.1/24
            macaddr | 08:00:2b:01:02:03
            int4range | [1,5)
            point | (1.5,-2)
            mood | glad
            hstore | a=>"b c", d=>NULL
            integer[] | {1,NULL,3} | {}
            text[] | {"a b","NULL",NULL,"\\"",""}
            numeric(6,2)[] | {1.50,-2.00}
            timestamptz[] | {"2024-01-15 12:00:00+00"}
            date[] | {2024-02-29}
            uuid[] | {a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}
            boolean[] | {t,f}
            """.lines().map(line -> List.of(line.split(" \\| ", -1))).toList();

    private static final List<String> LARGE = List.of(
            "repeat('x', 9000)",
            "decode(repeat('ab', 9000), 'hex')",
            "to_jsonb(repeat('x', 9000))",
            "array_fill('x'::text, '{3000}')",
            "array_fill(1, '{3000}')",
            "array_fill(1::bigint, '{3000}')",
            "array_fill(gen_random_uuid(), '{1000}')",
            "array_fill('\\xab'::bytea, '{3000}')",
            "array_fill(current_date, '{3000}')",
            "hstore('k', repeat('x', 9000))");

    private static final String SHOP = """
            CREATE TABLE parent (id integer PRIMARY KEY, mail text NOT NULL UNIQUE);
            CREATE TABLE child (id integer PRIMARY KEY, parent integer NOT NULL REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE leaf (id integer PRIMARY KEY, child integer REFERENCES child ON DELETE SET NULL)""";

    private final EventTopics topics = new EventTopics();

    DebeziumIntakeTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL_WITH_LOG, Engine.POSTGRESQL);
    }

    @AfterEach
    void closeTopics() {
        topics.close();
    }

    private static PostgresDatabase database(Fixture fixture) {
        return ((PostgresFixture) fixture).database();
    }

    private static void createTypes(Fixture fixture) {
        database(fixture).asSuperuser().execute("CREATE EXTENSION hstore");
        fixture.execute(
                "CREATE TYPE mood AS ENUM ('glad')",
                IntStream.range(0, TYPES.size())
                        .mapToObj(at -> "c" + at + " " + TYPES.get(at).get(0))
                        .collect(joining(", ", "CREATE TABLE every (id integer PRIMARY KEY, ", ")")));
    }

    private void insertValues(int firstId) {
        for (int row = 1; row <= 5; row++) {
            int at = row;
            source().execute(TYPES.stream()
                    .map(type -> at < type.size() ? "'" + type.get(at) + "'" : "NULL")
                    .collect(joining(", ", "INSERT INTO every VALUES (" + (firstId + row) + ", ", ")")));
        }
    }

    private void assertSameValues(Fixture copy) {
        for (int at = 0; at < TYPES.size(); at++) {
            String type = TYPES.get(at).get(0);
            // A table that is created has text where the events do not tell the type.
            String query = "SELECT id, CAST(CAST(c%d AS text) AS %s)::text FROM every ORDER BY id";
            if (!Set.of("bit(1)", "hstore").contains(type) || copy.equals(target())) {
                assertThat(copy.query(query.formatted(at, type.equals("mood") ? "text" : type)))
                        .as(type)
                        .isEqualTo(source().query(query.formatted(at, type)));
            }
        }
    }

    private void assertLargeValuesKept() {
        String query = IntStream.range(0, LARGE.size())
                .mapToObj(at -> "left(md5(c" + at + "::text), 8)")
                .collect(joining(", ", "SELECT id, n, ", " FROM large ORDER BY id"));
        assertThat(target().query(query)).isEqualTo(source().query(query));
    }

    private static String table(Message message) {
        return message.topic().substring(message.topic().indexOf('.') + 1);
    }

    private static int partition(Message message) {
        return Math.floorMod(Message.payload(message.key()).toString().hashCode(), 3);
    }

    private static String withoutSchema(String json) {
        return json == null
                ? null
                : json.substring(json.indexOf("\"payload\":") + "\"payload\":".length(), json.length() - 1);
    }

    /** The last {@code ts_ns} is the envelope's own, which tells when the connector made it. */
    private static Message madeLater(Message message) {
        String value = message.value() == null
                ? null
                : message.value().replaceFirst("(?s)(?<head>.*\"ts_ns\":)\\d", "${head}8");
        return new Message(message.topic(), message.partition(), message.key(), value, message.headers());
    }

    private static void deliver(EventTopics to, List<Message> messages, UnaryOperator<String> form) {
        messages.stream().map(DebeziumIntakeTest::table).distinct().forEach(table -> to.create(table, 3));
        messages.forEach(message -> to.send(
                table(message),
                partition(message),
                form.apply(message.key()),
                form.apply(message.value()),
                message.headers()));
    }

    @Test
    void debeziumsEventsLoadWithAndWithoutSchemas() throws IOException, SQLException {
        createTypes(source());
        createTypes(target());
        String large = IntStream.range(0, LARGE.size())
                .mapToObj(at -> LARGE.get(at) + " AS c" + at)
                .collect(joining(", "));
        onBoth(
                "CREATE TABLE large AS SELECT 1 AS id, 0 AS n, " + large + " WITH NO DATA",
                "ALTER TABLE large ADD PRIMARY KEY (id)",
                "CREATE TABLE done (id integer PRIMARY KEY)");
        IntStream.range(0, LARGE.size())
                .forEach(at -> source().execute("ALTER TABLE large ALTER c" + at + " SET STORAGE EXTERNAL"));
        insertValues(0);
        List<Message> messages;
        try (RealDebezium debezium = new RealDebezium(database(source()), topics.prefix, Map.of())) {
            insertValues(10);
            source().execute(
                            "UPDATE every SET id = id + 10 WHERE id = 12",
                            "DELETE FROM every WHERE id = 5",
                            "INSERT INTO large SELECT 9, 0, " + large,
                            "TRUNCATE large",
                            "INSERT INTO large SELECT id, 0, " + large + " FROM generate_series(1, 2) id",
                            "UPDATE large SET n = 1",
                            "UPDATE large SET id = 3 WHERE id = 2",
                            "INSERT INTO large SELECT 2, 2, " + large,
                            "INSERT INTO done VALUES (1)");
            messages = new ArrayList<>(debezium.messagesUpTo(topics.topic("public.done")));
        }
        // As after a crash of the connector: the key change comes again, when another row has the old key.
        messages.addAll(messages.stream()
                .filter(message -> table(message).equals("public.large"))
                .dropWhile(message -> !message.headers().containsKey("__debezium.newkey"))
                .map(DebeziumIntakeTest::madeLater)
                .toList());
        assertThat(messages)
                .anyMatch(
                        message -> message.value() != null && message.value().contains("__debezium_unavailable_value"));

        deliver(topics, messages, json -> json);
        Fixture created = addTarget("created");
        for (Fixture copy : List.of(created, target())) {
            topics.pipe(rowcast(), copy, "debezium", "tables: ['public.*']");
            drain();
            assertSameValues(copy);
        }
        assertLargeValuesKept();

        target().execute("TRUNCATE every, large");
        rowcast().command("uninstall", "main").assertExit(0);
        try (EventTopics plain = new EventTopics()) {
            deliver(plain, messages, DebeziumIntakeTest::withoutSchema);
            plain.pipe(rowcast(), target(), "debezium-plain", "tables: ['public.*']");
            drain();
        }
        assertSameValues(target());
        assertLargeValuesKept();
    }

    @Test
    void relatedTablesConvergeHoweverPartitionsLagOrRepeat() throws IOException, SQLException {
        onBoth(SHOP, "CREATE TABLE done (id integer PRIMARY KEY)");
        Random random = new Random(8);
        List<Message> messages;
        try (RealDebezium debezium = new RealDebezium(database(source()), topics.prefix, Map.of())) {
            List<String> steps = List.of(
                    "INSERT INTO parent VALUES (%1$d, %2$d) ON CONFLICT DO NOTHING",
                    "INSERT INTO parent VALUES (%2$d, %1$d) ON CONFLICT DO NOTHING",
                    "INSERT INTO child SELECT %1$d + 12 * id, id FROM parent ON CONFLICT DO NOTHING",
                    "INSERT INTO leaf SELECT id, id FROM child WHERE parent = %1$d ON CONFLICT DO NOTHING",
                    "UPDATE parent SET mail = %2$d WHERE id = %1$d AND NOT EXISTS (SELECT FROM parent WHERE mail = '%2$d')",
                    "UPDATE parent SET id = %2$d WHERE id = %1$d AND NOT EXISTS (SELECT FROM parent WHERE id = %2$d)",
                    "UPDATE child SET parent = %2$d WHERE parent = %1$d AND EXISTS (SELECT FROM parent WHERE id = %2$d)",
                    "DELETE FROM parent WHERE id = %1$d");
            for (int step = 0; step < 200; step++) {
                source().execute(steps.get(random.nextInt(steps.size()))
                        .formatted(random.nextInt(12), random.nextInt(12)));
            }
            source().execute("INSERT INTO done VALUES (1)");
            messages = new ArrayList<>(debezium.messagesUpTo(topics.topic("public.done")));
        }
        // As after a restart of the connector.
        messages.addAll(
                messages.size() * 2 / 3, List.copyOf(messages.subList(messages.size() / 3, messages.size() * 2 / 3)));
        Map<String, Deque<Message>> partitions = new TreeMap<>();
        messages.forEach(message -> partitions
                .computeIfAbsent(table(message) + partition(message), each -> new ArrayDeque<>())
                .add(message));
        messages.stream().map(DebeziumIntakeTest::table).distinct().forEach(table -> topics.create(table, 3));
        topics.pipe(rowcast(), target(), "debezium", "tables: ['*']");
        Background<Outcome> node = rowcast().start();
        List<Deque<Message>> waiting = new ArrayList<>(partitions.values());
        while (!waiting.isEmpty()) {
            Message next = waiting.get(random.nextInt(waiting.size())).remove();
            topics.send(table(next), partition(next), next.key(), next.value(), next.headers());
            waiting.removeIf(Deque::isEmpty);
        }
        node.stop();
        assertThat(source().count("leaf")).isPositive();
        assertConverges("parent", "child", "leaf");
    }

    @Test
    void rowcastsOwnEventsMakeTheRoundTripAndAKillRepeatsNothing() throws IOException {
        createTypes(source());
        createTypes(target());
        insertValues(0);
        source().execute(
                        "CREATE TABLE log (n integer, span interval, at timetz, amount numeric)",
                        "INSERT INTO log VALUES (0, '1 mon 2 days', '12:00+05:30', 1.500)");
        try (Rowcast publisher =
                new Rowcast(Product.PROGRAM, Files.createDirectory(folder.resolve("publisher")), "trigger")) {
            publisher.link("source", source().settings(), source().environment());
            publisher.link(
                    "bus",
                    "{url: '%s', topic_prefix: %s}"
                            .formatted(KafkaBroker.shared().url(), topics.prefix),
                    Map.of());
            publisher.pipes("out: from: source, to: [bus], tables: ['*']");
            topics.pipe(rowcast(), target(), "debezium", "tables: [public.every, public.log]");
            publisher.runOnce().assertExit(0);
            Background<Outcome> publishing = publisher.start();
            Background<Integer> writing = Background.repeating(step -> source().execute(
                            "INSERT INTO log (n) VALUES (1), (1)",
                            "UPDATE log SET n = 2 WHERE ctid = (SELECT max(ctid) FROM log)",
                            "SELECT pg_sleep(0.02)"));
            drain();
            long before = target().count("log");
            Jvm node = rowcast().spawn("run");
            eventually(() -> assertThat(target().count("log")).isGreaterThan(before));
            node.kill();
            writing.stop();
            insertValues(10);
            source().execute("UPDATE every SET id = 22 WHERE id = 12", "DELETE FROM every WHERE id = 1");
            publisher.awaitInStep();
            publishing.stop();
        }
        assertConverges("log");
        assertSameValues(target());
    }
}
