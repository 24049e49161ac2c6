package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Rowcast;
import io.rowcast.testkit.Session;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Operating streams whose state is in PostgreSQL, or that pass through Kafka. */
class SharedSteeringTest extends WorkersScenario {

    @Test
    void aSharedStateShowsALoadAndKeepsPausesAndDetachments() {
        rowcast().stateIn(database(source()), database(source()).server().port());
        pipe("tables: [{name: t, filter: 'id > 0'}], max_backlog: 50kB");
        onBoth(PLAIN_TABLE);
        source().execute("INSERT INTO t SELECT g, 'v' FROM generate_series(1, 3000) g");
        Background<Outcome> node;
        try (Session unused = holdCommitOf("t", "NEW.id = 1")) {
            node = rowcast().start();
            awaitHeldCommit();
            eventually(() -> assertThat(
                            rowcast().stream("main", "target").at("/load/done").asLong())
                    .isEqualTo(3000));
        }
        rowcast().awaitInStep();
        eventually(
                () -> assertThat(rowcast().stream("main", "target").path("load").isNull())
                        .isTrue());

        rowcast().command("pause", "main").assertExit(0);
        source().execute("UPDATE t SET v = 'w'", "DELETE FROM t WHERE id = 1");
        eventually(() -> assertThat(rowcast().stateOf("main", "target")).isEqualTo("detached"));
        eventually(() -> assertThat(source().count("rowcast_state.entry")).isZero());
        assertThat(target().count("t WHERE v = 'v'")).isEqualTo(3000);
        resync().assertBasis("rebase").outcome().assertExit(0);
        node.stop().assertExit(0);

        rowcast().command("detach", "main").assertExit(0);
        source().execute("DELETE FROM t WHERE id = 2");
        resync().assertBasis("rebase").outcome().assertExit(0);
        assertConverges("t");
    }

    @Test
    void aWorkerThatAnotherHasOvertakenGoesOnWithNoWarning() {
        loadPlainTable();
        Rowcast worker = worker();
        Jvm node = worker.spawn("run");
        eventually(() -> assertThat(node.log()).contains("streaming"));
        worker.awaitInStep();
        try (Session other = target().open()) {
            other.execute("BEGIN", "UPDATE rowcast_position SET revision = revision + 1");
            source().execute("DELETE FROM t WHERE id = 1");
            drain();
            eventually(() -> assertThat(target().count(
                                    "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
                    .isOne());
            other.execute("COMMIT");
        }
        eventually(() -> target().assertHolds("t", "2|b"));
        assertThat(node.log()).doesNotContain("no other Rowcast");
    }

    @Test
    void workersFollowADetachedPublisherAndAnyOfThemTellsOfAStop() {
        loadPlainTable();
        Rowcast first = worker();
        first.runOnce().assertExit(0);
        assertThat(rowcast()
                        .command("trace", "main", "--table", "t", "--key", "1")
                        .assertExit(0)
                        .out())
                .contains("holds batches");
        assertThat(rowcast().command("detach", "main").assertExit(0).out()).contains("events for Kafka");
        source().execute("DELETE FROM t WHERE id = 1");
        rowcast().command("resync", "main").assertExit(0);

        assertThat(first.command("pause", "copy").assertExit(0).out()).contains("this worker");
        first.runOnce().assertFails(3, "is paused");
        assertThat(first.command("detach", "copy").assertExit(0).out()).contains("wait in Kafka");
        assertThat(first.command("trace", "copy", "--table", "t", "--key", "1")
                        .assertExit(0)
                        .out())
                .contains("It is there");
        first.command("resume", "copy").assertExit(0);
        first.start();
        first.awaitInStep();
        target().assertHolds("t", "2|b");

        Rowcast second = worker();
        second.start();
        second.awaitInStep();
        target().execute("ALTER TABLE t ADD CONSTRAINT fussy CHECK (v <> 'c')");
        source().execute("INSERT INTO t VALUES (3, 'c')");
        drain();
        List.of(first, second)
                .forEach(each -> each.command("wait", "--timeout", "90").assertFails(3, "fussy"));
        target().execute("ALTER TABLE t DROP CONSTRAINT fussy");
        eventually(() -> second.command("wait").assertExit(0));
        target().assertHolds("t", "2|b", "3|c");
    }
}
