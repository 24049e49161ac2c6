package io.rowcast.bench;

import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.Programs;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** pgbench's tables and its TPC-B transactions, each of three updates and an insert. */
final class Accounts implements Application {
    static final int CLIENTS = 4;
    private static final Pattern RATE = Pattern.compile("tps = ([0-9.]+)");

    private final int branches;
    private final int transactionsPerClient;

    Accounts(Rig rig) {
        branches = rig.scaled(5);
        transactionsPerClient = rig.scaled(50_000 / CLIENTS);
    }

    @Override
    public List<String> tables() {
        return List.of("pgbench_accounts", "pgbench_branches", "pgbench_tellers", "pgbench_history");
    }

    @Override
    public long changes() {
        return 4L * transactionsPerClient * CLIENTS;
    }

    @Override
    public void create(PostgresDatabase database) {
        database.run("pgbench", "--initialize", "--quiet", "--scale=" + branches);
        database.execute("ALTER TABLE pgbench_history ADD id serial PRIMARY KEY");
    }

    @Override
    public void write(PostgresDatabase database) {
        ProcessBuilder pgbench = pgbench(database, "--transactions=" + transactionsPerClient, "--protocol=prepared");
        // Piling up is not measured, so it need not parse each statement or wait for the disk.
        pgbench.environment().put("PGOPTIONS", "-c synchronous_commit=off");
        Programs.run(pgbench);
        Psql.requireCount(database, "pgbench_history", transactionsPerClient * CLIENTS);
    }

    /** Transactions a second, with durable commits. */
    double rate(PostgresDatabase database, int seconds) {
        String output = Programs.run(pgbench(database, "--time=" + seconds, "--protocol=simple"));
        Matcher rate = RATE.matcher(output);
        if (!rate.find()) {
            throw new IllegalStateException("pgbench gave no rate:\n" + output);
        }
        return Double.parseDouble(rate.group(1));
    }

    private static ProcessBuilder pgbench(PostgresDatabase database, String length, String protocol) {
        return database.client("pgbench", "--no-vacuum", "--client=" + CLIENTS, "--jobs=2", length, protocol);
    }
}
