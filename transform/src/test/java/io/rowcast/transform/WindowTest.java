package io.rowcast.transform;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.RowException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WindowTest extends Fixture {
    private static final String NAMED =
            "{table: named, columns: {id: id, name: {lookup: 'SELECT name FROM shops WHERE id = :shop', default: none}}}";

    private final List<String> log = new ArrayList<>();

    @Test
    void aLookupRunsOnceForManyChangesAndIsRemembered() {
        queries.answers.put("1", List.of("North"));
        TableTransform named = bind(SALE, NAMED);
        Window window = window(named);
        for (int id = 0; id < 2500; id++) {
            window.accept(named, change(SALE, null, id + "|" + id % 10 + "|"));
        }
        assertThat(log).hasSize(2000);
        window.flush();

        assertThat(log).hasSize(2500).startsWith("Insert 0|none", "Insert 1|North");
        assertThat(queries.trips).isOne();

        queries.answers.put("1", List.of("South"));
        assertThat(of(named, null, "1|1|")).isEqualTo("Insert 1|South");
    }

    @Test
    void aQueryThatFailsBlamesOnlyItsOwnRow() {
        queries.answers.put("14", List.of("a", "b"));
        TableTransform named = bind(SALE, NAMED);
        Window window = window(named);
        IntStream.range(0, 100).forEach(id -> window.accept(named, change(SALE, null, id + "|" + id + "|")));
        window.flush();

        assertThat(log.get(13)).contains("key (id=13), column name", "cannot work on 13");
        assertThat(log.get(14)).contains("key (id=14), column name", "more than one row");
        assertThat(log).filteredOn(line -> line.startsWith("Insert")).hasSize(98);
        assertThat(queries.trips).isLessThan(20);
    }

    @Test
    void aLookupAtTheTargetSeesEarlierWrites() {
        TableTransform shops = bind(SALE, "{table: SHOPS, columns: {id: id}}");
        TableTransform named = bind(entry(SALE, "{transform_at: target, into: " + NAMED + "}"));
        Window window = window(shops, named);
        window.accept(named, change(SALE, null, "1|1|"));
        window.accept(shops, change(SALE, null, "1||"));
        window.accept(named, change(SALE, null, "2|1|"));
        window.accept(named, change(SALE, null, "3|1|"));
        window.flush();

        assertThat(log).containsExactly("Insert 1|none", "Insert 1", "flush", "Insert 2|flushed", "Insert 3|flushed");
        assertThat(queries.trips).isEqualTo(2);
    }

    @Test
    void withoutLookupsNothingIsHeld() {
        TableTransform copy = bind(SALE, "");
        window(copy).accept(copy, change(SALE, null, "1|2|3"));

        assertThat(log).containsExactly("Insert 1|2|3");
    }

    @Test
    void aQueryMayNameATableThatIsYetToBeCreated() {
        String item = "{table: %s, transform_at: target, columns: {id: id, v: {lookup: SELECT 1 FROM absent}}}";
        TableTransform waiting = bind(SALE, item.formatted("absent"));

        waiting.checkQueries(problems::add);
        assertThat(problems).singleElement().asString().contains("cannot run at the target");

        problems.clear();
        wanted(mappings(SALE, item.formatted("other")));
        assertThat(problems).singleElement().asString().contains("cannot run at the target");
    }

    private Window window(TableTransform... all) {
        Runnable flush = () -> {
            log.add("flush");
            queries.answers.put("1", List.of("flushed"));
        };
        return new Window(List.of(all), flush, (transform, change) -> {
            try {
                log.add(shown(transform, change));
            } catch (RowException refused) {
                log.add(refused.getMessage());
            }
        });
    }
}
