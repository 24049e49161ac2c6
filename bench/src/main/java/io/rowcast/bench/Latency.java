package io.rowcast.bench;

import io.rowcast.testkit.PostgresDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The time from sending a commit to the source until a reader of the target sees its row, at a steady rate.
 *
 * <p>The clock starts before the commit, because logical replication can show the row before the commit returns.
 */
final class Latency {
    private static final Duration PERIOD = Duration.ofMillis(10);
    private static final Duration POLL = Duration.ofNanos(500_000);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int LONGEST_MEDIAN_MILLISECONDS = 10;
    private static final int LONGEST_TAIL_MILLISECONDS = 50;
    private static final String BUSY_TABLE = "ping";

    private final Rig rig;
    private final List<String> quietTables;
    private final int warmUp;
    private final int transactions;

    Latency(Rig rig) {
        this(rig, 0);
    }

    /** The quiet tables are replicated too, and never change. */
    Latency(Rig rig, int quietTables) {
        this.rig = rig;
        this.quietTables =
                IntStream.range(0, quietTables).mapToObj(i -> "quiet_" + i).toList();
        warmUp = rig.scaled(200);
        transactions = warmUp + rig.scaled(600);
    }

    private record Figures(String name, Samples medians, Samples tails) {
        Figures(String name) {
            this(name, new Samples(), new Samples());
        }

        void add(Samples run) {
            medians.add(run.median());
            tails.add(run.percentile(99));
            System.err.println(
                    "  " + name + ": " + milliseconds(run.median()) + ", " + milliseconds(run.percentile(99)));
        }
    }

    List<Result> measure() {
        Figures peer = new Figures(Subscription.NAME);
        Figures rowcast = new Figures("Rowcast");
        rig.alternate(() -> peer.add(bySubscription()), () -> rowcast.add(byRowcast()));
        return List.of(
                result("latency, median", rowcast.medians(), peer.medians(), LONGEST_MEDIAN_MILLISECONDS),
                result("latency, 99th percentile", rowcast.tails(), peer.tails(), LONGEST_TAIL_MILLISECONDS));
    }

    private Result result(String measure, Samples rowcast, Samples peer, int limit) {
        String own = milliseconds(rowcast.median());
        String other = milliseconds(peer.median()) + ", " + Subscription.NAME;
        String ratio = Result.times(rowcast.median() / peer.median()) + " the time";
        return quietTables.isEmpty()
                ? new Result(measure, own, other, ratio, "at most " + limit + " ms", rowcast.median() <= limit)
                : Result.unjudged(measure + ", beside " + quietTables.size() + " quiet tables", own, other, ratio);
    }

    static String milliseconds(double value) {
        return String.format(Locale.ROOT, "%.1f ms", value);
    }

    private Samples bySubscription() {
        List<String> tables =
                Stream.concat(Stream.of(BUSY_TABLE), quietTables.stream()).toList();
        try (Pair pair = rig.pair(this::create);
                Subscription subscription = new Subscription(pair, tables, Start.NOW)) {
            subscription.enable();
            return observe(pair);
        }
    }

    Samples byRowcast() {
        try (Pair pair = rig.pair(this::create);
                Rowcast rowcast = rig.rowcast(pair, Start.NOW)) {
            rowcast.install();
            rowcast.start();
            try {
                return observe(pair);
            } finally {
                // If the node ended, its log is the better explanation.
                rowcast.requireRunning();
            }
        }
    }

    private void create(PostgresDatabase database) {
        database.execute("CREATE TABLE ping (id integer PRIMARY KEY, note text)");
        database.execute(quietTables.stream()
                .map(
                        "CREATE TABLE %s (id integer PRIMARY KEY, a text, b text, c integer, d numeric, e date, f timestamptz, g text)"
                                ::formatted)
                .toArray(String[]::new));
    }

    private Samples observe(Pair pair) {
        // This row's arrival shows that replication has started.
        pair.source().execute("INSERT INTO ping VALUES (-1, 'ready')");
        Waits.forRow(pair.target(), "SELECT FROM ping", PATIENCE);
        rig.checkpoint();
        CompletableFuture<long[]> reader = CompletableFuture.supplyAsync(() -> watch(pair.target()));
        long[] sent = write(pair.source());
        long[] seen = reader.join();
        pair.requireEqual(List.of(BUSY_TABLE));
        Samples samples = new Samples();
        for (int id = warmUp; id < transactions; id++) {
            samples.add((seen[id] - sent[id]) / 1e6);
        }
        return samples;
    }

    private long[] write(PostgresDatabase source) {
        long[] sent = new long[transactions];
        try (Connection connection = source.connect();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO ping VALUES (?, 'ping')")) {
            connection.setAutoCommit(false);
            long start = System.nanoTime();
            for (int id = 0; id < transactions; id++) {
                LockSupport.parkNanos(start + id * PERIOD.toNanos() - System.nanoTime());
                insert.setInt(1, id);
                insert.executeUpdate();
                sent[id] = System.nanoTime();
                connection.commit();
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        return sent;
    }

    private long[] watch(PostgresDatabase target) {
        long[] seen = new long[transactions];
        long deadline = System.nanoTime()
                + PERIOD.multipliedBy(transactions).plus(PATIENCE).toNanos();
        try (Connection connection = target.connect();
                PreparedStatement newest = connection.prepareStatement("SELECT max(id) FROM ping")) {
            int next = 0;
            while (next < transactions) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException("only " + next + " of " + transactions + " rows arrived");
                }
                try (ResultSet row = newest.executeQuery()) {
                    long now = System.nanoTime();
                    row.next();
                    int end = row.getInt(1) + 1;
                    Arrays.fill(seen, next, end, now);
                    next = end;
                }
                LockSupport.parkNanos(POLL.toNanos());
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        return seen;
    }
}
