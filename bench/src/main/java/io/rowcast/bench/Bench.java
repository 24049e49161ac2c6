package io.rowcast.bench;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench}. */
@Command(
        name = "scripts/bench",
        description =
                "Times Rowcast beside PostgreSQL's and MariaDB's own replication, Debezium, a COPY pipe, and sort with comm.",
        footer = {
            "",
            "JAVA_OPTS is added to the options of each measured Rowcast process.",
            "Exit status: 0 every target met; 1 one missed; 2 wrong usage; 3 a workload failed."
        })
public final class Bench implements Callable<Integer> {
    private static final int MOST_RUNS = 100;
    private static final int LARGEST_SCALE = 100;

    enum Workload {
        IDLE,
        BACKLOG,
        RULES,
        EVENTS,
        BULK,
        LOG,
        LOAD,
        COMPARE,
        DELTA,
        OVERHEAD,
        LATENCY,
        TABLES,
        DISTANCE,
        MARIADB,
        ROUTING,
        SITES,
        FLEET,
        KAFKA
    }

    @Parameters(
            paramLabel = "WORKLOAD",
            description =
                    "idle, backlog, rules, bulk, log, events, load, compare, delta, overhead, latency, tables, distance, mariadb, routing, sites, fleet or kafka; default: all")
    List<Workload> workloads = new ArrayList<>();

    @Option(names = "--runs", paramLabel = "N", description = "runs to take the median of; default: 3")
    int runs = 3;

    @Option(names = "--scale", paramLabel = "F", description = "multiplies sizes and durations; default: 1")
    double scale = 1;

    @Option(names = "--launcher", hidden = true)
    Path launcher = Path.of("./rowcast");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "shows this help")
    boolean help;

    public static void main(String[] arguments) {
        // A node would outlive an interrupted benchmark, retrying for ever; the clients end with their servers.
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> ProcessHandle.current()
                        .children()
                        .filter(child -> child.info().command().orElse("").endsWith("/java"))
                        .forEach(ProcessHandle::destroy)));
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExitCodeExceptionMapper(failure -> failure instanceof CommandLine.ParameterException ? 2 : 3)
                .execute(arguments));
    }

    @Override
    public Integer call() {
        if (runs < 1 || runs > MOST_RUNS || !(scale > 0 && scale <= LARGEST_SCALE)) {
            System.err.println(
                    "Give --runs from 1 to " + MOST_RUNS + ", and --scale above 0 and up to " + LARGEST_SCALE + ".");
            return 2;
        }
        List<Result> results = new ArrayList<>();
        boolean failed = false;
        try (Rig rig = new Rig(launcher, runs, scale)) {
            for (Workload workload : workloads.isEmpty() ? List.of(Workload.values()) : workloads) {
                String name = workload.name().toLowerCase(Locale.ROOT);
                System.err.println(name);
                try {
                    results.addAll(measure(workload, rig));
                } catch (RuntimeException failure) {
                    System.err.println(name + " failed: " + failure.getMessage());
                    failed = true;
                }
            }
            System.out.println(Result.table(results));
            System.out.println(describe(rig));
        }
        return failed ? 3 : results.stream().allMatch(Result::met) ? 0 : 1;
    }

    private List<Result> measure(Workload workload, Rig rig) {
        return switch (workload) {
            case IDLE -> new Drain(rig).idle();
            case BACKLOG -> new Drain(rig).measure("backlog", new Accounts(rig));
            case BULK -> new Drain(rig).measure("bulk", new Events(rig));
            case RULES -> List.of(new Rules(rig).measure());
            case DISTANCE -> new Distance(rig).measure();
            case MARIADB -> new MariaDrain(rig).measure();
            case LOG -> new LogDrain(rig).measure();
            case EVENTS -> new Publishing(rig).measure();
            case LOAD -> new Load(rig).measure();
            case COMPARE -> new Compare(rig).measure();
            case DELTA -> new Delta(rig, launcher).measure();
            case OVERHEAD -> new Overhead(rig).measure();
            case LATENCY -> new Latency(rig).measure();
            case TABLES -> new Latency(rig, rig.scaled(1000)).measure();
            case SITES -> List.of(new TwoNodes(rig).measure());
            case FLEET -> List.of(new Fleet(rig).measure());
            case KAFKA -> new ThroughKafka(rig).measure();
            case ROUTING -> new Routing(runs, scale).measure();
        };
    }

    private String describe(Rig rig) {
        OperatingSystemMXBean machine = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return String.format(
                Locale.ROOT,
                """
                Machine: %s on %s, %d cores, %.0f GiB; Java %s; PostgreSQL %s, two clusters on loopback.
                Scale: %s. Runs: %d, alternating, with medians shown. Rowcast runs with `%s` and no superuser.
                Its backlog, bulk and load times are the whole process's, less an idle `run --once`.
                pgbench has %d clients and, where its rate is measured, uses the simple query protocol.""",
                machine.getName(),
                machine.getArch(),
                machine.getAvailableProcessors(),
                machine.getTotalMemorySize() / (double) (1 << 30),
                System.getProperty("java.version"),
                rig.version(),
                scale,
                runs,
                Rowcast.MEASURED_OPTIONS,
                Accounts.CLIENTS);
    }
}
