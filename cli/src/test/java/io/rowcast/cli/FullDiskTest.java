package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rowcast.store.StatePlace;
import io.rowcast.store.StateStore;
import io.rowcast.testkit.JavaCommand;
import io.rowcast.testkit.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A state folder that cannot grow. */
@EnabledOnOs(OS.LINUX)
class FullDiskTest extends PostgresScenario {
    private static final String MOUNT = "mount -t tmpfs -o size=24m tmpfs \"$0\" && exec \"$@\"";

    @Test
    void aNodeThatCanWriteNothingSaysSoAndGoesOnWhenItCan() {
        loadPlainTable();
        Jvm node = rowcast().spawn("run");
        rowcast().awaitInStep();

        node.limitFiles("1");
        source().execute("INSERT INTO t SELECT g, 'v' FROM generate_series(3, 1000) g", "DELETE FROM t WHERE id = 1");
        eventually(() -> assertThat(rowcast().command("status").assertExit(3).out())
                .contains("is full", "retrying")
                .doesNotContain("in step"));
        source().execute("UPDATE t SET v = 'the application goes on' WHERE id = 2");
        assertThat(target().count("t")).isEqualTo(2);

        node.limitFiles("unlimited");
        rowcast().awaitInStep();
        assertEqual(target(), "t");
        rowcast().command("status").assertExit(0);
    }

    /** Any user may mount a small disk in a namespace of their own, where the system allows those. */
    @Test
    void statusOfAStoppedNodeSeesThatThereIsRoomAgain() {
        loadPlainTable();
        try (StateStore state = StateStore.open(StatePlace.of(rowcast().state()))) {
            state.disk().orElseThrow().noteFull(true);
        }
        assertThat(rowcast().command("status").assertExit(0).out()).doesNotContain("is full");
    }

    @Test
    void aReallyFullDisk() throws Exception {
        Path state = Files.createDirectory(folder.resolve("small")).resolve(".rowcast");
        Files.createDirectory(state);
        assumeTrue(onSmallDisk(state, "true").waitFor() == 0, "a tmpfs can be mounted");

        Process scenario = onSmallDisk(
                state,
                JavaCommand.of(SmallDisk.class)
                        .with(JavaCommand.QUICK)
                        .line(List.of(folder.resolve("small").toString()))
                        .toArray(String[]::new));
        try {
            String printed = new String(scenario.getInputStream().readAllBytes(), UTF_8);
            assertThat(scenario.waitFor()).as(printed).isZero();
        } finally {
            scenario.destroyForcibly();
        }
    }

    private static Process onSmallDisk(Path state, String... command) throws IOException {
        return new ProcessBuilder(Stream.concat(
                                Stream.of("unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, state.toString()),
                                Stream.of(command))
                        .toList())
                .redirectErrorStream(true)
                .start();
    }
}
