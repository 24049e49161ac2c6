package io.rowcast.capture.debezium;

import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.PostgresPartition;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.debezium.connector.postgresql.spi.SlotCreationResult;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.relational.Column;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * Debezium's PostgreSQL task, made to pass rows on as the server printed them.
 *
 * <p>By itself it parses each value, which loses some, and explains the log by today's catalog, though tables may have
 * changed or gone. So its decoder is
 * shown a database in which every column is optional text, no table has a key, and {@link Relations} gives the names.
 */
public final class TextTask extends PostgresConnectorTask {
    /** The schema in which Debezium sees all tables. No user can create it. */
    static final String SCHEMA = "pg_rowcast";

    private static final Duration FAILURE_POLL = Duration.ofMillis(500);

    @Override
    public ChangeEventSourceCoordinator<PostgresPartition, PostgresOffsetContext> start(Configuration configuration) {
        ChangeEventSourceCoordinator<PostgresPartition, PostgresOffsetContext> coordinator = super.start(configuration);
        Engine.owner(configuration, PgOutput.class)
                .confirmThrough(lsn -> coordinator.commitOffset(Map.of(), Map.of("lsn_commit", lsn)));
        return coordinator;
    }

    /** Debezium's queue stays empty, and a wait on it spins. So it is asked only to throw the stream's failure. */
    @Override
    public List<SourceRecord> doPoll() throws InterruptedException {
        Thread.sleep(FAILURE_POLL.toMillis());
        return getErrorHandler().map(ErrorHandler::getProducerThrowable).isPresent() ? super.doPoll() : List.of();
    }

    @Override
    protected ReplicationConnection buildReplicationConnection(
            PostgresConnection connection, PostgresSchema schema, PostgresConnectorConfig configuration)
            throws SQLException {
        return new Tapping(
                super.buildReplicationConnection(new NoCatalog(configuration, connection), schema, configuration),
                Engine.owner(configuration.getJdbcConfig(), PgOutput.class));
    }

    /** Gives the reader each stream that it starts. */
    private record Tapping(ReplicationConnection real, PgOutput reader) implements ReplicationConnection {
        @Override
        public ReplicationStream startStreaming(WalPositionLocator locator) throws SQLException, InterruptedException {
            return reader.tap(real.startStreaming(locator));
        }

        /** Debezium stores no offset, so this would be a start in the middle of what it has sent. */
        @Override
        public ReplicationStream startStreaming(Lsn offset, WalPositionLocator locator) {
            throw new IllegalStateException("the reader of the log started over");
        }

        @Override
        public Optional<SlotCreationResult> createReplicationSlot() throws SQLException {
            return real.createReplicationSlot();
        }

        @Override
        public void initConnection() throws SQLException, InterruptedException {
            real.initConnection();
        }

        @Override
        public boolean isConnected() throws SQLException {
            return real.isConnected();
        }

        @Override
        public void reconnect() throws SQLException {
            real.reconnect();
        }

        @Override
        public void close() throws Exception {
            real.close();
        }
    }

    /** Takes every type for text. */
    private static final class AllText extends TypeRegistry {
        private final @Nullable PostgresType text;

        AllText(PostgresConnection connection) {
            super(connection, Set.of(SCHEMA));
            text = super.get(Oid.TEXT);
        }

        /** The registry asks itself for real types while it is being built. */
        @Override
        public PostgresType get(int oid) {
            return text == null ? super.get(oid) : text;
        }

        @Override
        public PostgresType get(String schema, String name) {
            return text == null ? super.get(schema, name) : text;
        }
    }

    /** Knows no defaults, constraints or keys. It lends out the task's connection in place of opening one. */
    private static final class NoCatalog extends PostgresConnection {
        private final PostgresConnection lender;

        NoCatalog(PostgresConnectorConfig configuration, PostgresConnection lender) {
            super(configuration.getJdbcConfig(), new AllText(lender), null, CONNECTION_GENERAL);
            this.lender = lender;
        }

        @Override
        public synchronized Connection connection(boolean executeOnConnect) throws SQLException {
            return lender.connection(executeOnConnect);
        }

        @Override
        public List<Column> getTableColumnsForDecoder(TableId table, Tables.ColumnNameFilter filter) {
            return List.of();
        }

        @Override
        public List<String> readPrimaryKeyNames(DatabaseMetaData metadata, TableId table) {
            return new ArrayList<>();
        }

        @Override
        public List<String> readTableUniqueIndices(DatabaseMetaData metadata, TableId table) {
            return new ArrayList<>();
        }
    }
}
