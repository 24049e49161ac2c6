package io.rowcast.capture.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.jspecify.annotations.Nullable;

/**
 * One run of a Debezium engine, as a queue of events that reads only a little ahead.
 *
 * <p>The engine stores no offsets and never restarts itself, since it would resume in the middle of a transaction.
 * Its owner starts a new one from the journal's checkpoint. Its task makes no records, and {@link #offer}s the events itself.
 */
final class Engine<T> implements AutoCloseable {
    /** A setting that Debezium passes on to its connections too. */
    private static final String NAME = "rowcast.engine";

    private static final Duration STEP = Duration.ofMillis(20);
    private static final Duration GLANCE = Duration.ofMillis(1);
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(20);
    private static final Map<String, Object> OWNERS = new ConcurrentHashMap<>();

    private final String name = "rowcast-" + UUID.randomUUID();
    private final BlockingQueue<List<T>> batches = new ArrayBlockingQueue<>(2);
    private final Semaphore asked = new Semaphore(0);
    private final Function<Throwable, RowcastException> explain;
    private final DebeziumEngine<?> engine;
    private final Thread thread;
    private Iterator<T> batch = Collections.emptyIterator();
    private volatile @Nullable Throwable failure;
    private volatile boolean awaited;
    private volatile boolean polling;
    private volatile boolean closed;

    /**
     * It reads once it is started.
     *
     * @param owner what the classes named in the settings, which Debezium creates, get from {@link #owner}
     * @param explain puts a failure of the engine in Rowcast's words
     */
    Engine(Map<String, String> settings, Object owner, Function<Throwable, RowcastException> explain) {
        this.explain = explain;
        engine = DebeziumEngine.create(Connect.class)
                .using(properties(settings))
                .notifying(record -> {
                    throw new IllegalStateException("the reader of the log made a record, which nothing takes");
                })
                .using(new DebeziumEngine.ConnectorCallback() {
                    @Override
                    public void pollingStarted() {
                        polling = true;
                    }
                })
                .using((succeeded, message, error) ->
                        failure = error == null ? new IllegalStateException("the reader of the log ended") : error)
                .build();
        OWNERS.put(name, owner);
        thread = new Thread(engine, name);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    private Properties properties(Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(Map.of("name", name, "topic.prefix", name, "database." + NAME, name));
        properties.put("offset.storage", MemoryOffsetBackingStore.class.getName());
        properties.put("errors.max.retries", "0");
        properties.put("record.processing.threads", "1");
        properties.putAll(settings);
        return properties;
    }

    /** The owner of the engine whose connector, or whose connection, has this configuration. */
    static <O> O owner(Configuration configuration, Class<O> type) {
        String name = configuration.getString(NAME, configuration.getString("database." + NAME));
        return type.cast(requireNonNull(OWNERS.get(name)));
    }

    /** Queues events, and waits while the owner has enough of them. */
    void offer(List<T> events) throws InterruptedException {
        while (!events.isEmpty() && !closed && !batches.offer(events, LONGEST_REST.toMillis(), TimeUnit.MILLISECONDS)) {
            // The owner is busy with what it has.
        }
    }

    /** For a task that has to poll its server, and has found nothing: waits until the owner asks for more. */
    void rest() throws InterruptedException {
        if (!awaited && !closed && asked.tryAcquire(LONGEST_REST.toMillis(), TimeUnit.MILLISECONDS)) {
            asked.drainPermits();
        }
    }

    /** Whether {@link #next} would give an event, or fail, without waiting. */
    boolean hasNext() {
        return failure != null || fill(GLANCE);
    }

    /** The next event, or null if none comes within a moment. */
    @Nullable
    T next() {
        Throwable failed = failure;
        if (fill(STEP)) {
            return batch.next();
        } else if (failed != null) {
            throw explain.apply(failed);
        }
        return null;
    }

    /** Whether an event is at hand after this time at the latest. */
    private boolean fill(Duration longest) {
        if (batch.hasNext()) {
            return true;
        }
        awaited = true;
        wake();
        try {
            List<T> events = batches.poll(longest.toMillis(), TimeUnit.MILLISECONDS);
            batch = events == null ? Collections.emptyIterator() : events.iterator();
            return batch.hasNext();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            throw explain.apply(stopped);
        } finally {
            awaited = false;
        }
    }

    private void wake() {
        if (asked.availablePermits() == 0) {
            asked.release();
        }
    }

    @Override
    public void close() {
        closed = true;
        batches.clear();
        wake();
        // On a thread of its own, since an interrupt would end it half way and leave the reader on the server.
        CompletableFuture.runAsync(this::stop, work -> new Thread(work, name + "-stop").start())
                .join();
    }

    private void stop() {
        long deadline = System.nanoTime() + LONGEST_STOP.toNanos();
        try {
            // Debezium refuses to stop while it starts.
            while (!polling && thread.isAlive() && System.nanoTime() - deadline < 0) {
                thread.join(STEP.toMillis());
            }
            engine.close();
            thread.join(LONGEST_STOP.toMillis());
        } catch (IOException | IllegalStateException alreadyStopping) {
            // It has failed, and is ending by itself.
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException(unexpected);
        } finally {
            OWNERS.remove(name);
        }
    }
}
