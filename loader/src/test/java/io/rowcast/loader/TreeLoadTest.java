package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Destination;
import io.rowcast.core.Traits;
import io.rowcast.core.role.BatchTarget;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TreeLoadTest extends OnEachEngine {
    /** Row z is on the target already, and x and y refer to one another. */
    @Test
    void rowsAreWrittenAfterThoseThatTheyReferTo() {
        fixture.execute(
                "CREATE TABLE e (id text PRIMARY KEY, boss text NOT NULL REFERENCES e (id), mentor text REFERENCES e (id))",
                "INSERT INTO e VALUES ('z', 'z', NULL)");
        Destination tree = destination("e", Traits.PLAIN);

        try (BatchTarget.Load load = target(tree).load(List.of(tree), AT, listener)) {
            Stream.of("x y -", "d b c", "f e d", "c b -", "y x -", "e z -", "b a -", "a a -")
                    .forEach(row -> load.write(insert(tree, row)));
            assertThat(load.finish(AT)).isTrue();
        }

        assertThat(fixture.query("SELECT id || coalesce(mentor, '') FROM e"))
                .containsExactly("z", "a", "b", "c", "dc", "e", "fd", "x", "y");
    }
}
