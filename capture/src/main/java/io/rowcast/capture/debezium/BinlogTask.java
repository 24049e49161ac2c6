package io.rowcast.capture.debezium;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import io.debezium.config.Configuration;
import io.rowcast.database.mariadb.BinlogAccess;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Runs the binlog client, and gives its reader each event's bytes. Public because the engine makes it. */
public final class BinlogTask extends SourceTask {
    private static final int HEADER_BYTES = 19;
    private static final int LENGTH_OFFSET = 9;
    private static final int MOST_QUEUED_BYTES = 1 << 20;
    private static final int KNOWS_MARIADB_GTIDS = 4;
    private static final Duration FAILURE_POLL = Duration.ofMillis(250);
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final SecureRandom RANDOM = new SecureRandom();

    private final BlockingQueue<byte[]> events = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(MOST_QUEUED_BYTES);
    private final Socket socket = new Socket();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private volatile @Nullable RawBinlog reader;

    @Override
    public String version() {
        return "1";
    }

    @Override
    public void start(Map<String, String> settings) {
        RawBinlog owner = Engine.owner(Configuration.from(settings), RawBinlog.class);
        reader = owner;
        BinaryLogClient client = client(owner.request());
        Thread thread = new Thread(() -> read(client), "binlog");
        thread.setDaemon(true);
        thread.start();
    }

    private BinaryLogClient client(BinlogAccess.Request request) {
        BinaryLogClient client = new Client(request);
        client.setBinlogFilename(request.file());
        client.setBinlogPosition(request.offset());
        // The server hangs up on an earlier reader that has the same id.
        client.setServerId(RANDOM.nextInt(1 << 30, Integer.MAX_VALUE));
        client.setMariaDbSlaveCapability(KNOWS_MARIADB_GTIDS);
        client.setKeepAlive(false);
        client.setHeartbeatInterval(HEARTBEAT.toMillis());
        client.setConnectTimeout(CONNECT_TIMEOUT.toMillis());
        client.setNetWriteTimeout(Duration.ofDays(1).toSeconds());
        client.setSocketFactory(() -> {
            socket.setSoTimeout((int) LONGEST_SILENCE.toMillis());
            return socket;
        });
        BinlogAccess.Encryption encryption = request.encryption();
        if (encryption != null) {
            client.setSSLMode(SSLMode.REQUIRED);
            client.setSslSocketFactory(plain -> {
                try {
                    return encryption.over(plain);
                } catch (IOException failed) {
                    throw new SocketException(failed.getMessage());
                }
            });
        }
        client.setEventDeserializer(new Verbatim());
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient unused, Exception cause) {
                end(cause);
            }

            /** The client would go on with the next event. */
            @Override
            public void onEventDeserializationFailure(BinaryLogClient unused, Exception cause) {
                end(cause);
            }
        });
        return client;
    }

    private void read(BinaryLogClient client) {
        try {
            client.connect();
        } catch (IOException | RuntimeException | OutOfMemoryError cause) {
            end(cause);
        } finally {
            end(new EOFException("the server hung up"));
        }
    }

    private void end(Throwable cause) {
        failure.compareAndSet(null, cause);
        room.release(MOST_QUEUED_BYTES);
        try {
            socket.close();
        } catch (IOException alreadyClosed) {
            // Nothing more is read either way.
        }
    }

    private static int weight(byte[] event) {
        return Math.min(event.length, MOST_QUEUED_BYTES);
    }

    private static final class Client extends BinaryLogClient {
        Client(BinlogAccess.Request request) {
            super(request.host(), request.port(), request.user(), request.password());
        }

        /** The client claims to know checksums only while the server writes them, but an older file may have them. */
        @Override
        protected void setupConnection() throws IOException {
            super.setupConnection();
            channel.write(
                    new QueryCommand(
                            "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum"));
            checkError(channel.read());
        }
    }

    /** Queues each event's bytes, and shows the client an event that means nothing to it. */
    private final class Verbatim extends EventDeserializer {
        @Override
        public Event nextEvent(ByteArrayInputStream input) throws IOException {
            byte[] header = input.read(HEADER_BYTES);
            int length = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(LENGTH_OFFSET);
            byte[] event = Arrays.copyOf(header, length);
            input.fill(event, HEADER_BYTES, length - HEADER_BYTES);
            room.acquireUninterruptibly(weight(event));
            if (failure.get() != null) {
                throw new EOFException();
            }
            events.add(event);
            EventHeaderV4 nothing = new EventHeaderV4();
            nothing.setEventType(EventType.UNKNOWN);
            return new Event(nothing, null);
        }
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
        Throwable ended = failure.get();
        byte[] first = events.poll(FAILURE_POLL.toMillis(), TimeUnit.MILLISECONDS);
        if (first == null && ended != null) {
            throw new ConnectException(ended);
        } else if (first == null) {
            return List.of();
        }
        List<byte[]> taken = new ArrayList<>(List.of(first));
        events.drainTo(taken);
        room.release(taken.stream().mapToInt(BinlogTask::weight).sum());
        requireNonNull(reader).offer(taken);
        return List.of();
    }

    @Override
    public void stop() {
        end(new EOFException("the reader was stopped"));
    }
}
