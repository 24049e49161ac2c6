package io.rowcast.cli;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.KafkaBroker;
import io.rowcast.testkit.Rowcast;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A publisher in Rowcast's own format, and workers that each have a state folder of their own. */
abstract class WorkersScenario extends PostgresScenario {
    final String prefix = KafkaBroker.uniquePrefix();
    final String topic = prefix + ".rowcast.main";
    private final List<Rowcast> workers = new ArrayList<>();

    KafkaBroker broker() {
        return KafkaBroker.shared();
    }

    String bus(String more) {
        return "{url: '%s', format: rowcast, topic_prefix: %s%s}".formatted(broker().url(), prefix, more);
    }

    @BeforeEach
    void linkBus() {
        rowcast().link("bus", bus(""), Map.of());
        publish("tables: ['*']");
    }

    @AfterEach
    void endWorkers() {
        workers.forEach(Rowcast::close);
    }

    void publish(String settings) {
        rowcast().pipes("main: from: source, to: [bus], " + settings);
    }

    Rowcast worker(String settings, Fixture... targets) {
        try {
            Path own = Files.createDirectory(folder.resolve("worker" + workers.size()));
            Rowcast worker = new Rowcast(Product.PROGRAM, own, "");
            StringBuilder links = new StringBuilder();
            for (Fixture target : targets) {
                links.append("  %s: %s\n"
                        .formatted(
                                target.link(),
                                target.settings()
                                        .replace("jdbc:sqlite:" + target.link(), "jdbc:sqlite:../" + target.link())));
                target.environment().forEach(worker::secret);
            }
            worker.configure("links:\n  bus: %s\n%spipes:\n  copy: {from: bus, to: %s, %s}\n"
                    .formatted(
                            bus(", properties: {session.timeout.ms: 3000, heartbeat.interval.ms: 200}"),
                            links,
                            Stream.of(targets).map(Fixture::link).toList(),
                            settings));
            workers.add(worker);
            return worker;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** One that has never run, so all that it knows is on the target and in Kafka. */
    Rowcast worker() {
        return worker("tables: ['*']", target());
    }

    void assertCarried(String... tables) {
        drain();
        worker().runOnce().assertExit(0);
        assertEqual(target(), tables);
    }

    /** As retention would, sooner or later. */
    void expireBatches() throws Exception {
        try (Admin admin = broker().admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
                    .all()
                    .get();
        }
    }
}
