package io.rowcast.bench;

import static java.util.Objects.requireNonNull;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import io.rowcast.testkit.JavaCommand;
import io.rowcast.testkit.PostgresDatabase;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** A process in which Debezium Embedded counts a slot's changes until one to table {@code finish}. */
public final class Discarder {
    /** What it makes of a change before it counts it. */
    enum Form {
        OBJECTS,
        JSON
    }

    private Discarder() {}

    static ProcessBuilder process(PostgresDatabase source, String slot, Form form) {
        ProcessBuilder builder = JavaCommand.of(Discarder.class)
                .with("-Dslf4j.internal.verbosity=ERROR")
                .with(Rowcast.MEASURED_OPTIONS.split("\\s+", -1))
                .process(
                        source.server().host(),
                        String.valueOf(source.server().port()),
                        source.name(),
                        source.user(),
                        slot,
                        form.name());
        builder.environment().put("PGPASSWORD", source.password());
        return builder;
    }

    public static void main(String[] arguments) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "database.hostname", arguments[0],
                "database.port", arguments[1],
                "database.dbname", arguments[2],
                "database.user", arguments[3],
                "database.password", requireNonNull(System.getenv("PGPASSWORD")),
                "slot.name", arguments[4],
                "publication.name", "peer",
                "plugin.name", "pgoutput"));
        settings.putAll(Map.of(
                "name",
                "peer",
                "topic.prefix",
                "peer",
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "offset.storage",
                MemoryOffsetBackingStore.class.getName(),
                "snapshot.mode",
                "configuration_based",
                "snapshot.mode.configuration.based.start.stream",
                "true",
                // As Rowcast sets them. The defaults would add waiting and work.
                "poll.interval.ms",
                "10",
                "record.processing.threads",
                "1",
                "extended.headers.enabled",
                "false"));
        if (Form.valueOf(arguments[5]) == Form.JSON) {
            // Conversion is the work that its threads share, so it gets its default number of them.
            settings.remove("record.processing.threads");
            count(DebeziumEngine.create(Json.class), settings);
        } else {
            count(DebeziumEngine.create(Connect.class), settings);
        }
    }

    private static <T> void count(DebeziumEngine.Builder<ChangeEvent<T, T>> engine, Properties settings) {
        long[] changes = {0};
        engine.using(settings)
                .notifying((events, committer) -> events.forEach(event -> {
                    if (event.destination().endsWith(".finish")) {
                        System.out.println(changes[0]);
                        Runtime.getRuntime().halt(0);
                    }
                    changes[0]++;
                }))
                .using((succeeded, message, failure) -> {
                    System.out.println(message);
                    Runtime.getRuntime().halt(1);
                })
                .build()
                .run();
    }
}
