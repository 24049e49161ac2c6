package io.rowcast.bench;

import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/** The two clusters, and the settings that every workload shares. */
final class Rig implements AutoCloseable {
    /** The longest wait for any one step. */
    static final Duration PATIENCE = Duration.ofMinutes(10);

    private static final Map<String, String> SETTINGS = Map.of(
            "wal_level", "logical",
            "shared_buffers", "512MB",
            "max_wal_size", "8GB",
            "fsync", "on",
            // The default would add up to five seconds of waiting to logical replication's time.
            "wal_retrieve_retry_interval", "10ms");

    private final PostgresServer source = PostgresServer.startLocal(SETTINGS);
    private final PostgresServer target = PostgresServer.startLocal(SETTINGS);
    private final Path launcher;
    private final int runs;
    private final double scale;
    private int targetPort = target.port();

    Rig(Path launcher, int runs, double scale) {
        this.launcher = launcher;
        this.runs = runs;
        this.scale = scale;
    }

    int scaled(int size) {
        return (int) Math.max(1, Math.round(size * scale));
    }

    /** Two new databases, both set up in the same way. */
    Pair pair(Consumer<PostgresDatabase> setUp) {
        Pair pair = new Pair(source.createDatabase(), target.createDatabase());
        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> setUp.accept(pair.target()));
        setUp.accept(pair.source());
        other.join();
        return pair;
    }

    Rowcast rowcast(Pair pair, Start start) {
        return rowcast(
                Rowcast.link(pair.source()),
                Rowcast.link(pair.target()).replace(":" + target.port() + "/", ":" + targetPort + "/"),
                "tables: ['*'], load: " + (start == Start.LOAD ? "auto" : "none"));
    }

    Rowcast rowcast(String source, String target, String pipe) {
        return new Rowcast(launcher, source, target, pipe);
    }

    /** Takes a measurement in which Rowcast, and it alone, is this far from the target. */
    double atDistance(Duration roundTrip, DoubleSupplier measurement) {
        try (DelayLine line = new DelayLine(target.port(), roundTrip.dividedBy(2))) {
            targetPort = line.port();
            return measurement.getAsDouble();
        } finally {
            targetPort = target.port();
        }
    }

    Rowcast node(String configuration) {
        return new Rowcast(launcher, configuration);
    }

    Rowcast rowcastByLog(Pair pair) {
        pair.source().mayReplicate();
        return new Rowcast(launcher, pair, "tables: ['*'], load: none, capture: log");
    }

    Rowcast rowcastWithoutCapture(Pair pair, String table) {
        return new Rowcast(launcher, pair, "capture: none, tables: [" + table + "]");
    }

    /** Keeps the writes of one step from being flushed during the next. */
    void checkpoint() {
        source.superuser().execute("CHECKPOINT");
        target.superuser().execute("CHECKPOINT");
    }

    /** Times an action, in seconds, after a checkpoint. */
    double time(Runnable action) {
        checkpoint();
        long start = System.nanoTime();
        action.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** The time of a {@code run --once} less an idle one's. At a tiny scale, noise can outweigh the work. */
    double timeBeyond(double idle, Rowcast rowcast) {
        double whole = time(rowcast::runOnce);
        System.err.printf(Locale.ROOT, "    %.2f s, less %.2f s when idle%n", whole, idle);
        return Math.max(whole - idle, 0.001);
    }

    /** Runs each once in every run, in an order that rotates so that none is always first. */
    void alternate(Runnable... contenders) {
        for (int run = 0; run < runs; run++) {
            for (int turn = 0; turn < contenders.length; turn++) {
                contenders[(run + turn) % contenders.length].run();
            }
        }
    }

    static Runnable timed(String name, Samples samples, DoubleSupplier seconds) {
        return contender(name, "s", samples, seconds);
    }

    /** Takes a measurement, keeps it, and shows it as progress. */
    static Runnable contender(String name, String unit, Samples samples, DoubleSupplier measurement) {
        return () -> {
            double figure = measurement.getAsDouble();
            samples.add(figure);
            System.err.printf(Locale.ROOT, "  %s: %.2f %s%n", name, figure, unit);
        };
    }

    String version() {
        return Psql.query(source.superuser(), "SHOW server_version").replaceFirst(" .*", "");
    }

    @Override
    public void close() {
        target.close();
        source.close();
    }
}
