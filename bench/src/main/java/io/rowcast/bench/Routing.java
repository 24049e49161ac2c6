package io.rowcast.bench;

import static java.util.Objects.requireNonNull;

import io.rowcast.testkit.Folders;
import io.rowcast.testkit.JavaCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Routes the same changes to few targets and to many. {@link RoutingStage} does the timing. */
record Routing(int runs, double scale) {
    private static final double MOST_RATIO = 2;

    List<Result> measure() {
        return List.of(
                measure("a backlog", 1_000_000, 1000, Integer.MAX_VALUE),
                measure("10,000 changes at a time", 500_000, 10_000, 1),
                measure("1,000 changes at a time", 200_000, 1000, 1));
    }

    private Result measure(String shape, int changes, int batchSize, int batchesAtATime) {
        Map<Integer, Samples> elapsed = Map.of(RoutingStage.FEW, new Samples(), RoutingStage.MANY, new Samples());
        for (String line : run((int) Math.max(1, changes * scale), batchSize, batchesAtATime)) {
            String[] figures = line.split(" ", -1);
            double seconds = Double.parseDouble(figures[1]);
            requireNonNull(elapsed.get(Integer.valueOf(figures[0]))).add(seconds);
            System.err.printf(
                    Locale.ROOT,
                    "  %s, %s targets: %.2f s, %.2f s of CPU%n",
                    shape,
                    figures[0],
                    seconds,
                    Double.parseDouble(figures[2]));
        }
        double few = requireNonNull(elapsed.get(RoutingStage.FEW)).median();
        double many = requireNonNull(elapsed.get(RoutingStage.MANY)).median();
        return new Result(
                "routing " + shape + " to 1,000 targets",
                Result.seconds(many),
                "to 10: " + Result.seconds(few),
                Result.times(many / few),
                "at most 2x",
                many <= MOST_RATIO * few);
    }

    /** The harness's own JVM compiles little, which would hide the cost of each target behind that of each change. */
    private List<String> run(int changes, int batchSize, int batchesAtATime) {
        Path folder = Folders.temporary("rowcast-bench");
        Path figures = folder.resolve("figures");
        List<String> command = JavaCommand.plain(RoutingStage.class.getName())
                .with(Rowcast.MEASURED_OPTIONS.split("\\s+", -1))
                .with("-Dslf4j.internal.verbosity=ERROR")
                .line(Stream.of(folder, changes, batchSize, batchesAtATime, runs)
                        .map(Object::toString)
                        .toList());
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .redirectOutput(figures.toFile())
                    .start();
            if (Waits.forExit(process) != 0) {
                throw new IllegalStateException("the router failed");
            }
            return Files.readAllLines(figures);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } finally {
            Folders.delete(folder);
        }
    }
}
