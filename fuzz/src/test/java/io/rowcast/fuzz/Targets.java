package io.rowcast.fuzz;

import static java.util.Map.entry;

import io.rowcast.core.RowTarget;
import io.rowcast.database.mariadb.BinaryJsonTarget;
import io.rowcast.database.mariadb.BinlogTarget;
import io.rowcast.database.mariadb.EventsTarget;
import io.rowcast.database.mariadb.StatementTarget;
import io.rowcast.database.postgresql.RecordTextTarget;
import io.rowcast.database.sqlite.ValueTarget;
import io.rowcast.kafka.batch.BatchTopicTarget;
import io.rowcast.sites.ExportTarget;
import io.rowcast.sites.TokenTarget;
import io.rowcast.sites.WireTarget;
import io.rowcast.sites.lane.FrameTarget;
import io.rowcast.sites.lane.NoteTarget;
import io.rowcast.store.PayloadTarget;
import io.rowcast.store.RowFileTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The targets by name, and the class that Jazzer calls. */
public final class Targets {
    static final Map<String, Target> ALL = new TreeMap<>(Map.ofEntries(
            entry("rows", new RowTarget()),
            entry("record-text", new RecordTextTarget()),
            entry("values", new ValueTarget()),
            entry("payloads", new PayloadTarget()),
            entry("row-files", new RowFileTarget()),
            entry("checkpoints", new CheckpointTarget()),
            entry("batches", new BatchTopicTarget()),
            entry("wire", new WireTarget()),
            entry("exports", new ExportTarget()),
            entry("frames", new FrameTarget()),
            entry("notes", new NoteTarget()),
            entry("tokens", new TokenTarget()),
            entry("binlog", new BinlogTarget()),
            entry("binlog-events", new EventsTarget()),
            entry("statements", new StatementTarget()),
            entry("binary-json", new BinaryJsonTarget())));

    private static Target chosen;

    private Targets() {}

    /** Writes each target's seeds to a folder of its name within the given one. */
    public static void main(String[] arguments) throws IOException {
        for (Map.Entry<String, Target> target : ALL.entrySet()) {
            Path folder = Files.createDirectories(Path.of(arguments[0], target.getKey()));
            List<byte[]> seeds = target.getValue().seeds();
            for (int i = 0; i < seeds.size(); i++) {
                Files.write(folder.resolve("seed-" + i), seeds.get(i));
            }
        }
    }

    /** Reading the seeds loads the classes, which would otherwise take much of the fuzzer's time. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        chosen = ALL.get(arguments[0]);
        for (byte[] seed : chosen.seeds()) {
            chosen.read(seed);
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        try {
            chosen.read(input);
        } catch (IOException | RuntimeException failure) {
            if (!chosen.isRefusal(failure)) {
                throw failure;
            }
        }
    }
}
