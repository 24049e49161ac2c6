package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.PostgresFixture;
import io.rowcast.testkit.PostgresServer;
import io.rowcast.testkit.Scenario;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A database server that goes away. */
class OutageTest extends Scenario {
    private static final PostgresServer SERVER = PostgresServer.start(Map.of("fsync", "off"));
    private static final Engine STOPPABLE = (link, folder) -> new PostgresFixture(link, SERVER.createDatabase());

    OutageTest() {
        super(Product.PROGRAM, STOPPABLE, STOPPABLE);
    }

    private void whileAway(Runnable work) {
        source().disconnect();
        target().disconnect();
        SERVER.stop();
        try {
            work.run();
        } finally {
            SERVER.resume();
        }
    }

    @Test
    void runOnceGivesUpAndCheckSaysWhy() {
        loadPlainTable();
        source().execute("INSERT INTO t VALUES (3, 'c')");
        whileAway(() -> {
            rowcast().runOnce().assertFails(3, "source");
            assertThat(rowcast().command("check").assertExit(2).printed()).contains("source", "target", "Fix:");
        });

        assertConverges("t");
    }

    @Test
    void runOutlivesARestartOfBothEnds() {
        load("CREATE TABLE k (a integer)");
        Background<Outcome> node = rowcast().start();
        rowcast().awaitInStep();
        source().execute("INSERT INTO k SELECT generate_series(1, 20000)");
        whileAway(() -> {
            eventually(() -> assertThat(rowcast().stateOf("main", "target")).isEqualTo("retrying"));
            rowcast().command("status").assertExit(3);
        });
        source().execute("INSERT INTO k VALUES (0)");

        rowcast().awaitInStep();
        assertEqual(target(), "k");
        node.stop().assertExit(0);
    }

    @Test
    void targetThatIsAwayAtTheStartHoldsUpNoOtherAndCatchesUp() {
        Fixture near = add("near", Engine.SQLITE);
        Fixture other = add("other", Engine.SQLITE);
        rowcast().pipes("main: from: near, to: [target, other], tables: [t]");
        near.execute(PLAIN_TABLE);
        drain();
        whileAway(() -> {
            rowcast().start();
            near.execute("INSERT INTO t SELECT g, 'v' FROM " + near.series(200_000));
            eventually(() -> assertThat(other.count("t")).isEqualTo(200_000));
        });
        near.execute("DELETE FROM t WHERE id > 199000");

        rowcast().awaitInStep();
        assertThat(target().value("SELECT count(*), max(id) FROM t")).isEqualTo("199000|199000");
    }
}
