package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import io.rowcast.core.Sql;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.JavaCommand;
import io.rowcast.testkit.Message;
import io.rowcast.testkit.PostgresDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/**
 * Debezium Embedded on a PostgreSQL database with logical decoding. It takes a snapshot and then streams, truncates too.
 * It has a JVM of its own, since it cannot start in the tests' locale.
 */
final class RealDebezium implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<Message> messages = new CopyOnWriteArrayList<>();
    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private final PostgresDatabase owner;
    private final String slot;
    private final Process process;
    private final Background<Object> reading;

    /** Returns once the snapshot is over. {@code more} holds settings, such as {@code converter.schemas.enable}. */
    RealDebezium(PostgresDatabase source, String prefix, Map<String, String> more) throws IOException, SQLException {
        owner = source.asSuperuser();
        slot = "debezium_" + prefix;
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "database.hostname",
                source.server().host(),
                "database.port",
                String.valueOf(source.server().port()),
                "database.dbname",
                source.name(),
                "database.user",
                owner.user(),
                "database.password",
                owner.password(),
                "slot.name",
                slot,
                "publication.name",
                slot,
                "publication.autocreate.mode",
                "filtered",
                "table.exclude.list",
                ".*rowcast.*",
                "plugin.name",
                "pgoutput"));
        settings.putAll(Map.of(
                "name", prefix,
                "topic.prefix", prefix,
                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                "offset.storage", MemoryOffsetBackingStore.class.getName(),
                "skipped.operations", "none",
                "poll.interval.ms", "10",
                "extended.headers.enabled", "false",
                "record.processing.threads", "1"));
        settings.putAll(more);
        ProcessBuilder command = JavaCommand.of(RealDebezium.class)
                .with(JavaCommand.QUICK, "-Duser.language=en")
                .process()
                .redirectErrorStream(true);
        command.environment().put("SETTINGS", JSON.writeValueAsString(settings));
        process = command.start();
        reading = new Background<>(
                Executors.callable(() -> process.inputReader(UTF_8).lines().forEach(this::take)));
        try (Connection connection = owner.connect()) {
            await(() -> Sql.test(connection, """
                    SELECT EXISTS (SELECT FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid
                                   WHERE slot_name = ? AND state IN ('catchup', 'streaming'))""", slot));
        }
    }

    private void take(String line) {
        try {
            messages.add(JSON.readValue(line, Message.class));
        } catch (JsonProcessingException other) {
            complaints.add(line);
        }
    }

    private void await(Callable<Boolean> condition) {
        eventually(() -> {
            if (reading.isDone()) {
                throw new IllegalStateException("Debezium has ended: " + complaints);
            }
            assertThat(condition.call()).isTrue();
        });
    }

    /** All its messages in order, once one has come for this topic. */
    List<Message> messagesUpTo(String topic) {
        await(() -> messages.stream().anyMatch(message -> message.topic().equals(topic)));
        return List.copyOf(messages);
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        reading.finish();
        eventually(() -> assertThatCode(() -> owner.execute("SELECT pg_drop_replication_slot('" + slot + "')"))
                .doesNotThrowAnyException());
    }

    /** Prints each message as a line of JSON, until its standard input ends. */
    public static void main(String[] arguments) throws IOException {
        PrintStream out = new PrintStream(System.out, true, UTF_8);
        new Background<>(Executors.callable(DebeziumEngine.create(Json.class, Json.class, Json.class)
                .using(JSON.readValue(System.getenv("SETTINGS"), Properties.class))
                .notifying(event -> out.println(JSON.<JsonNode>valueToTree(message(event))))
                .using((succeeded, message, cause) -> {
                    out.println(message);
                    Runtime.getRuntime().halt(1);
                })
                .build()));
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    private static Message message(ChangeEvent<String, String> event) {
        Map<String, String> headers = new LinkedHashMap<>();
        event.<String>headers().forEach(header -> headers.put(header.getKey(), header.getValue()));
        return new Message(event.destination(), 0, event.key(), event.value(), headers);
    }
}
