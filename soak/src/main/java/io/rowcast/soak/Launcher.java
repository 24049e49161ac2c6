package io.rowcast.soak;

import io.rowcast.cli.Main;
import io.rowcast.testkit.ClassArchive;
import io.rowcast.testkit.JavaCommand;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How nodes' JVMs are started: from this one's class path, and for a quick start rather than for speed.
 *
 * @param archiving whether each node keeps an archive of its classes, which pays only over many starts
 */
record Launcher(String classPath, boolean archiving) {
    /** With fewer faults, making the archives takes longer than they save. */
    private static final int FAULTS_TO_REPAY_ARCHIVES = 40;

    static Launcher plain() {
        return new Launcher(System.getProperty("java.class.path"), false);
    }

    /** Nodes load different classes, such as Debezium's or Kafka's, so one archive would not serve them all. */
    static Launcher archiving(Path jars) {
        return new Launcher(ClassArchive.packedClassPath(jars), true);
    }

    Launcher forFaults(int faults) {
        return new Launcher(classPath, archiving && faults >= FAULTS_TO_REPAY_ARCHIVES);
    }

    /** {@code scratch} is the node's own, and outlasts its processes. The first that ends in good order makes the archive. */
    ProcessBuilder run(Path configuration, Path scratch) {
        JavaCommand java = JavaCommand.of(Main.class)
                .on(classPath)
                .with(JavaCommand.QUICK, "-XX:-UsePerfData", "-Xms96m", "-Xmx256m", "-Xlog:disable")
                .with("-Djava.io.tmpdir=" + scratch);
        if (archiving) {
            Path archive = scratch.resolve("classes.jsa");
            java = java.with(
                    (Files.exists(archive) ? "-XX:SharedArchiveFile=" : "-XX:ArchiveClassesAtExit=") + archive);
        }
        return java.process("run", "-c", configuration.toString());
    }
}
