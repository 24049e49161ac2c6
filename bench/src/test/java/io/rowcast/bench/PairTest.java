package io.rowcast.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.testkit.PostgresServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class PairTest {
    @Test
    void oneDifferentValueFailsTheCheck() {
        PostgresServer server = PostgresServer.shared();
        try (Pair pair = new Pair(server.createDatabase(), server.createDatabase())) {
            pair.source().execute("CREATE TABLE item AS VALUES (1, 'a'), (2, NULL)");
            pair.target().execute("CREATE TABLE item AS VALUES (2, NULL), (1, 'a')");
            pair.requireEqual(List.of("item"));

            pair.target().execute("UPDATE item SET column2 = '' WHERE column1 = 2");
            assertThatThrownBy(() -> pair.requireEqual(List.of("item"))).hasMessageContaining("item differs");
        }
    }
}
