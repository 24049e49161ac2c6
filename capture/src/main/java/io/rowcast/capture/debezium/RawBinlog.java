package io.rowcast.capture.debezium;

import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.rowcast.core.RowcastException;
import io.rowcast.database.mariadb.BinlogAccess;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/**
 * A binlog's events through Debezium's engine and binlog client, as the server sent them. Debezium's own connectors
 * for these servers are not used: they pass over XA outcomes, statements and events that they have no handler for, and
 * stop at DDL that they cannot parse, of whatever database.
 */
public final class RawBinlog implements BinlogAccess.Events {
    private static final int ACCESS_DENIED = 1045;

    private final BinlogAccess.Request request;
    private final Engine<byte[]> engine;

    private RawBinlog(BinlogAccess.Request request) {
        this.request = request;
        this.engine = new Engine<>(
                Map.of("connector.class", Connector.class.getName()), this, failure -> explain(request, failure));
    }

    public static BinlogAccess.Events open(BinlogAccess.Request request) {
        RawBinlog reader = new RawBinlog(request);
        reader.engine.start();
        return reader;
    }

    BinlogAccess.Request request() {
        return request;
    }

    void offer(List<byte[]> events) throws InterruptedException {
        engine.offer(events);
    }

    private static RowcastException explain(BinlogAccess.Request request, Throwable failure) {
        if (failure instanceof ServerException refusal) {
            int code = refusal instanceof AuthenticationException ? ACCESS_DENIED : refusal.getErrorCode();
            return request.explain(code, String.valueOf(refusal.getMessage()));
        }
        return failure.getCause() == null
                ? request.explain(0, failure.toString())
                : explain(request, failure.getCause());
    }

    @Override
    public byte @Nullable [] next() {
        return engine.next();
    }

    @Override
    public void close() {
        engine.close();
    }

    /** Public because the engine makes it by its name. */
    public static final class Connector extends SourceConnector {
        private Map<String, String> settings = Map.of();

        @Override
        public void start(Map<String, String> given) {
            settings = given;
        }

        @Override
        public Class<? extends Task> taskClass() {
            return BinlogTask.class;
        }

        @Override
        public List<Map<String, String>> taskConfigs(int most) {
            return List.of(settings);
        }

        @Override
        public void stop() {}

        @Override
        public ConfigDef config() {
            return new ConfigDef();
        }

        @Override
        public String version() {
            return "1";
        }
    }
}
