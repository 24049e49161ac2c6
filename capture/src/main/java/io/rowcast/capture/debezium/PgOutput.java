package io.rowcast.capture.debezium;

import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.rowcast.database.postgresql.Wal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.jspecify.annotations.Nullable;

/** Reads a PostgreSQL slot with Debezium's connector, from wherever the slot stands. */
public final class PgOutput implements Wal {
    private final Slot slot;

    private final Engine<Event> engine;
    private volatile LongConsumer confirmer = lsn -> {};

    private PgOutput(Slot slot) {
        this.slot = slot;
        this.engine = new Engine<>(settings(), this, slot::explain);
    }

    public static Wal open(Slot slot) {
        PgOutput reader = new PgOutput(slot);
        reader.engine.start();
        return reader;
    }

    private Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>();
        settings.put("connector.class", Connector.class.getName());
        settings.put("database.connection.factory.class", Connections.class.getName());
        // Debezium insists on these, though it connects through the factory.
        Stream.of("hostname", "user").forEach(key -> settings.put("database." + key, "unused"));
        settings.put("database.dbname", slot.database());
        settings.put("plugin.name", "pgoutput");
        settings.put("slot.name", slot.name());
        settings.put("slot.max.retries", "20");
        settings.put("slot.retry.delay.ms", "100");
        settings.put("retriable.restart.connector.wait.ms", "1000");
        settings.put("publication.name", slot.publication());
        settings.put("publication.autocreate.mode", "disabled");
        settings.put("schema.include.list", TextTask.SCHEMA);
        settings.put("snapshot.mode", "configuration_based");
        settings.put("snapshot.mode.configuration.based.start.stream", "true");
        settings.put("lsn.flush.mode", "connector");
        // The tapped stream rests by itself, and only while nobody waits for it.
        settings.put("poll.interval.ms", "1");
        settings.put("skipped.operations", "none");
        settings.put("message.prefix.exclude.list", ".*");
        return settings;
    }

    /** The stream, with its messages turned into this reader's events. */
    ReplicationStream tap(ReplicationStream stream) {
        return new TappedStream(stream, engine);
    }

    void confirmThrough(LongConsumer task) {
        confirmer = task;
    }

    @Override
    public boolean hasNext() {
        return engine.hasNext();
    }

    @Override
    public @Nullable Event next() {
        return engine.next();
    }

    @Override
    public void confirm(long lsn) {
        confirmer.accept(lsn);
    }

    @Override
    public void close() {
        engine.close();
    }

    /** Debezium's connector, with {@link TextTask} as its task. */
    public static final class Connector extends PostgresConnector {
        @Override
        public Class<? extends Task> taskClass() {
            return TextTask.class;
        }

        /** Rowcast has checked the server, and says more about what it finds. */
        @Override
        protected void validateConnection(Map<String, ConfigValue> values, Configuration configuration) {}
    }

    /** Gives Debezium the link's own connections, with all the options of its URL. */
    public static final class Connections implements JdbcConnection.ConnectionFactory {
        @Override
        public Connection connect(JdbcConfiguration configuration) throws SQLException {
            Properties properties = configuration.asProperties();
            properties.keySet().retainAll(Set.of("replication", "preferQueryMode", "assumeMinServerVersion"));
            Connection connection =
                    Engine.owner(configuration, PgOutput.class).slot.connect(properties);
            return properties.containsKey("replication") ? Relations.renamedOn(connection) : connection;
        }
    }
}
