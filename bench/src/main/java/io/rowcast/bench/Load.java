package io.rowcast.bench;

import io.rowcast.testkit.PostgresDatabase;
import java.util.List;
import java.util.function.DoubleSupplier;

/** The first copy of a wide table into an empty one that has its primary key. */
final class Load {
    private static final double MOST_TIME = 2;
    private static final String TABLE = "person";

    private final Rig rig;
    private final int rows;

    Load(Rig rig) {
        this.rig = rig;
        rows = rig.scaled(1_290_590);
    }

    /** All read one source, so that all find it equally cached. Nothing writes to it, so triggers cost no one. */
    List<Result> measure() {
        Samples pipe = new Samples();
        Samples subscription = new Samples();
        Samples rowcast = new Samples();
        try (Pair pair = rig.pair(Load::create)) {
            fill(pair.source());
            rig.alternate(
                    Rig.timed("COPY pipe", pipe, checked(pair, () -> rig.time(() -> Psql.copy(pair, TABLE)))),
                    Rig.timed(Subscription.NAME, subscription, checked(pair, () -> bySubscription(pair))),
                    Rig.timed("Rowcast", rowcast, checked(pair, () -> byRowcast(pair))));
        }
        String time = Result.seconds(rowcast.median());
        double ratio = rowcast.median() / pipe.median();
        return List.of(
                new Result(
                        "load",
                        time,
                        Result.seconds(pipe.median()) + ", COPY pipe",
                        Result.times(ratio) + " the time",
                        "at most " + Result.times(MOST_TIME),
                        ratio <= MOST_TIME),
                Result.unjudged(
                        "load",
                        time,
                        Result.seconds(subscription.median()) + ", " + Subscription.NAME,
                        Result.times(rowcast.median() / subscription.median()) + " the time"));
    }

    private static DoubleSupplier checked(Pair pair, DoubleSupplier copy) {
        return () -> {
            double seconds = copy.getAsDouble();
            pair.requireEqual(List.of(TABLE));
            pair.target().execute("TRUNCATE " + TABLE);
            return seconds;
        };
    }

    private double bySubscription(Pair pair) {
        try (Subscription subscription = new Subscription(pair, List.of(TABLE), Start.LOAD)) {
            return rig.time(subscription::load);
        }
    }

    private double byRowcast(Pair pair) {
        double idle = idle();
        try (Rowcast rowcast = rig.rowcast(pair, Start.LOAD)) {
            double seconds = rig.timeBeyond(idle, rowcast);
            rowcast.uninstall();
            return seconds;
        }
    }

    /** On empty tables: a run after the load would be slowed by its aftermath, and too much be taken off. */
    private double idle() {
        try (Pair pair = rig.pair(Load::create);
                Rowcast rowcast = rig.rowcast(pair, Start.LOAD)) {
            rowcast.install();
            return rig.time(rowcast::runOnce);
        }
    }

    private static void create(PostgresDatabase database) {
        database.execute("""
                CREATE TABLE person (
                    person_key text PRIMARY KEY, source_key text, user_name text, student_number text,
                    first_name text, middle_name text, last_name text, title text, email text, phone text,
                    street text, city text, region text, postal_code text, country text, department text,
                    role text, status text, born date, credits integer, updated timestamp)
                """);
    }

    private void fill(PostgresDatabase database) {
        database.execute("""
                INSERT INTO person
                SELECT 'P' || lpad(n::text, 9, '0'), 'registry-import-' || n %% 7, 'u' || left(hash, 8), (100000000 + n)::text,
                       substr(hash, 3, 4 + n %% 5), CASE WHEN n %% 3 > 0 THEN substr(hash, 9, 6) END,
                       substr(hash, 14, 5 + n %% 7), (ARRAY['Dr', 'Mx', NULL])[1 + n %% 3],
                       left(hash, 12) || '@example.org', '555-' || lpad((n %% 9999991)::text, 7, '0'),
                       n %% 9000 || ' ' || substr(hash, 20, 9) || ' Street', 'City ' || n %% 4001, 'R' || n %% 50,
                       lpad((n %% 99991)::text, 5, '0'), (ARRAY['Canada', 'México', 'Österreich'])[1 + n %% 3],
                       'Department of study ' || n %% 120, (ARRAY['student', 'staff', 'faculty', 'guest'])[1 + n %% 4],
                       CASE WHEN n %% 20 = 0 THEN 'disabled' ELSE 'enabled' END,
                       date '1950-01-01' + n %% 20000, n %% 240, timestamp '2020-01-01' + n * interval '1 second'
                FROM (SELECT n, md5(n::text) AS hash FROM generate_series(1, %s) n OFFSET 0) numbers
                """.formatted(rows), "VACUUM (FREEZE, ANALYZE) person");
        System.err.println("  "
                + Psql.query(
                        database,
                        "SELECT count(*) || ' rows, ' || pg_size_pretty(pg_table_size('person')) FROM person"));
    }
}
