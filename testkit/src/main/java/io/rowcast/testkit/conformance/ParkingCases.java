package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.testkit.Harness;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rows that a target refuses, under {@code on_error: park}. */
public interface ParkingCases extends Harness {
    @Test
    default void refusedRowItsLaterChangesAndItsChildrenWaitWhileTheRestFlows() {
        pipe("on_error: park, tables: ['*']");
        source().execute("CREATE TABLE k (a integer)", "INSERT INTO k VALUES (1)");
        load(
                PLAIN_TABLE,
                "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id))",
                "INSERT INTO t VALUES (1, 'a')");
        target().execute("CREATE UNIQUE INDEX one_v ON t (v)", "CREATE UNIQUE INDEX one_a ON k (a)");
        source().transaction("INSERT INTO t VALUES (2, 'a'), (3, 'c')", "INSERT INTO c VALUES (20, 2), (30, 3)");
        assertParks("parked", "waiting");
        source().execute("UPDATE c SET id = 21 WHERE id = 20", "INSERT INTO k VALUES (1), (2)");
        assertParks("parked", "waiting", "waiting", "parked");

        target().assertHolds("t", "1|a", "3|c");
        target().assertHolds("c", "30|3");
        target().assertHolds("k", "1", "2");
        JsonNode error = rowcast().errors().get(0);
        assertThat(Stream.of("pipe", "source", "target")
                        .map(name -> error.path(name).asText()))
                .containsExactly("main", "source", "target");
        assertThat(error.path("row").asText()).contains("id=2");
        assertThat(Stream.of("tables", "cause", "at")
                        .map(name -> error.path(name).asText()))
                .doesNotContain("");
        rowcast().command("status").assertExit(1);
        assertThat(rowcast().stream("main", "target").path("parked").asLong()).isEqualTo(4);

        rowcast().command("errors", "retry").assertExit(1);
        assertThat(rowcast().errors()).hasSize(4);

        target().execute("DROP INDEX one_v", "DROP INDEX one_a");
        rowcast().command("errors", "retry").assertExit(0);
        assertEqual(target(), "t", "c", "k");
        rowcast().command("errors", "retry").assertExit(0);
        assertConverges("t", "c", "k");
        assertThat(rowcast().errors()).isEmpty();
    }

    @Test
    default void loadParksARefusedRowAndItsChildren() {
        pipe("on_error: park, tables: ['*']");
        onBoth(PLAIN_TABLE, "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id))");
        target().execute("CREATE UNIQUE INDEX one_v ON t (v)", "INSERT INTO t VALUES (9, 'taken')");
        source().execute(
                        "INSERT INTO t VALUES (1, 'a'), (2, 'taken'), (3, 'c')",
                        "INSERT INTO c VALUES (20, 2), (30, 3)");

        assertParks("parked", "waiting");
        target().assertHolds("t", "1|a", "3|c", "9|taken");
        target().assertHolds("c", "30|3");

        target().execute("DELETE FROM t WHERE id = 9");
        rowcast().command("errors", "retry").assertExit(0);
        assertEqual(target(), "t", "c");
    }
}
