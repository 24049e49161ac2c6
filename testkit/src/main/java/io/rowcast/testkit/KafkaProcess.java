package io.rowcast.testkit;

import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;

/** The main class of a {@link KafkaBroker}. It serves until its standard input ends, and so never outlives its parent. */
final class KafkaProcess {
    static final String READY = "ready";
    static final String CLUSTER_ID = "cluster.id";

    private KafkaProcess() {}

    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        String logs = settings.getProperty("log.dirs");
        if (Files.notExists(Path.of(logs))) {
            new Formatter()
                    .setPrintStream(System.err)
                    .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
                    .setClusterId(settings.getProperty(CLUSTER_ID))
                    .setControllerListenerName("CONTROLLER")
                    .addDirectory(logs)
                    .setMetadataLogDirectory(logs)
                    .run();
        }
        try {
            KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
            server.startup();
            System.out.println(READY);
            System.in.transferTo(OutputStream.nullOutputStream());
            server.shutdown();
        } catch (RuntimeException failure) {
            System.err.println(failure);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
