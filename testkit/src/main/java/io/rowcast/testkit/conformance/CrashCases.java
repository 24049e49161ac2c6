package io.rowcast.testkit.conformance;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Processes that are killed, or that meet another. */
public interface CrashCases extends Harness {
    @Test
    default void killsUnderLiveWritesNeitherLoseNorRepeatNorSplitATransaction() {
        load("CREATE TABLE k (a integer)");
        Session session = source().open();
        Background<Integer> writer = Background.repeating(step ->
                session.transaction("INSERT INTO k VALUES (" + step + ")", "INSERT INTO k VALUES (" + -step + ")"));
        try {
            for (int kills = 0; kills < 2; kills++) {
                long before = target().count("k");
                Jvm node = rowcast().spawn("run");
                eventually(() -> assertThat(target().count("k")).isGreaterThan(before));
                node.kill();
                assertThat(target().value("SELECT sum(a) FROM k")).isEqualTo("0");
            }
        } finally {
            writer.stop();
        }

        assertConverges("k");
    }

    @Test
    default void killedLoadResumesWithWhatChangedMeanwhile() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE c (t integer REFERENCES t (id), n integer)",
                        "INSERT INTO t SELECT g, 'v' FROM " + source().series(1000),
                        "INSERT INTO c SELECT g % 900 + 100, g FROM " + source().series(100_000));
        Jvm node = rowcast().spawn("run");
        eventually(() -> assertThat(target().count("t")).isPositive());
        node.kill();
        source().execute(
                        "DELETE FROM t WHERE id = 1",
                        "UPDATE t SET v = 'later' WHERE id = 2",
                        "DELETE FROM c WHERE n = 1",
                        "UPDATE c SET n = 3 WHERE n = 2");

        assertConverges("t", "c");
    }

    @Test
    default void secondNodeWithAStateFolderOfItsOwnIsRefused() throws IOException {
        loadPlainTable();
        Background<Outcome> node = rowcast().start();
        rowcast().awaitInStep();
        Path elsewhere = Files.createDirectory(rowcast().configuration().resolveSibling("elsewhere"));
        Path copy = Files.copy(rowcast().configuration(), elsewhere.resolve("rowcast.yaml"));

        rowcast().bare("run", "--once", "-c", copy.toString()).assertRefused();

        source().execute("INSERT INTO t VALUES (3, 'c')");
        rowcast().awaitInStep();
        assertEqual(target(), "t");
        node.stop().assertExit(0);
    }
}
