package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Destination;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.testkit.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes that a target would take without complaint in the wrong order, or in one statement. */
class ReorderingTest extends OnEachEngine {
    private Destination caselessTags(Traits traits) {
        if (engine == Engine.POSTGRESQL) {
            fixture.execute(
                    "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
        }
        fixture.execute(
                "CREATE TABLE tag (name text COLLATE nocase PRIMARY KEY, n integer)",
                "INSERT INTO tag VALUES ('abc', 0)");
        return destination("tag", traits);
    }

    /** Applies one batch of the source's, in chunks of about twenty writes. */
    private void applyBatch(List<Write> writes, Destination... destinations) {
        BatchTarget target = target(new Limits(10_000, new Scratch(folder), true), destinations);
        assertThat(target.apply(writes::forEach, listener, AT, AT.at(1))).isTrue();
    }

    private void assertNumber(String expected) {
        fixture.assertHolds("(SELECT n FROM tag) numbers", expected);
    }

    /** The source deletes a row and inserts it again, which {@code on_delete: ignore} or {@code on_insert: upsert} make an upsert. */
    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "300, false", "300, true"})
    void anUpsertOutlastsTheWritesToARowThatIsSpeltOtherwise(int updates, boolean deletes) {
        Destination tag = caselessTags(Traits.PLAIN);
        List<Write> writes = new ArrayList<>();
        for (int n = 0; n < updates; n++) {
            writes.add(update(tag, "abc " + n, "abc " + (n + 1)));
        }
        if (deletes) {
            writes.add(delete(tag, "abc " + updates));
        }
        writes.add(upsert(tag, "ABC -1"));

        applyBatch(writes, tag);

        assertNumber("-1");
    }

    @Test
    void theLastUpsertOfAnySpellingCounts() {
        Destination tag = caselessTags(Traits.PLAIN);
        applyBatch(List.of(upsert(tag, "abc 1"), upsert(tag, "ABC 2"), upsert(tag, "abc 3")), tag);
        assertNumber("3");
    }

    @Test
    void aMergedRowKeepsItsPartUnderANewSpelling() {
        Destination tag = caselessTags(new Traits(Map.of(), List.of(), List.of(), List.of("n"), Traits.Filling.MERGED));
        applyBatch(List.of(new Write.Release(tag, row(tag, "abc -")), upsert(tag, "ABC 5")), tag);
        assertNumber("5");
    }

    @Test
    void theAmountsOfEverySpellingAreAdded() {
        Destination tag =
                caselessTags(new Traits(Map.of(), List.of("n"), List.of(), List.of(), Traits.Filling.ACCUMULATED));
        applyBatch(List.of(upsert(tag, "abc 1"), upsert(tag, "ABC 2"), upsert(tag, "abc 4")), tag);
        assertNumber("7");
    }

    @Test
    void anUpsertWaitsForAPostponedDeleteOfAnotherSpelling() {
        Destination tag = caselessTags(Traits.PLAIN);
        fixture.execute(
                "CREATE TABLE post (id integer PRIMARY KEY, tag text COLLATE nocase REFERENCES tag ON DELETE RESTRICT)",
                "INSERT INTO post VALUES (1, 'abc')");
        Destination post = destination("post", Traits.PLAIN);

        applyBatch(List.of(delete(tag, "abc 0"), delete(post, "1 abc"), upsert(tag, "ABC 1")), tag, post);

        fixture.assertHolds("tag", "ABC|1");
    }

    @Test
    void aCascadeWithinATableLeavesTheRowsThatLaterWritesReferToIt() {
        fixture.execute(
                "CREATE TABLE staff (id integer PRIMARY KEY, code text UNIQUE, boss text REFERENCES staff (code) ON UPDATE CASCADE)",
                "INSERT INTO staff VALUES (1, 'x', NULL), (2, 'z', NULL), (3, 'c', 'z')");
        Destination staff = destination("staff", Traits.PLAIN);

        applyBatch(
                List.of(
                        update(staff, "1 x -", "1 y -"),
                        update(staff, "2 z -", "2 x -"),
                        update(staff, "3 c z", "3 c x")),
                staff);

        assertThat(fixture.rows("(SELECT boss FROM staff WHERE id = 3) third")).containsExactly("x");
    }

    @Test
    void aCascadeThatOvertakesAPostponedDeleteLeavesNoRowBehind() {
        fixture.execute(
                "CREATE TABLE parent (id integer PRIMARY KEY)",
                "CREATE TABLE child (up integer REFERENCES parent ON UPDATE CASCADE, n integer, v integer, PRIMARY KEY (up, n))",
                "INSERT INTO parent VALUES (1), (2)",
                "INSERT INTO child VALUES (1, 1, 10), (2, 1, 20)");
        Destination parent = destination("parent", Traits.PLAIN);
        Destination child = destination("child", Traits.PLAIN);

        applyBatch(
                List.of(
                        insert(child, "9 1 90"),
                        insert(parent, "9"),
                        update(parent, "2", "3"),
                        update(parent, "1", "2"),
                        update(child, "2 1 20", "3 1 20"),
                        update(child, "1 1 10", "2 1 10"),
                        delete(child, "2 1 10"),
                        update(parent, "2", "0"),
                        update(parent, "3", "2"),
                        update(child, "3 1 20", "2 1 20")),
                parent,
                child);

        fixture.assertHolds("child", "2|1|20", "9|1|90");
    }

    @Test
    void theDeleteOfACascadedRowWithNoKeySparesItsLaterTwin() {
        fixture.execute(
                "CREATE TABLE parent (id integer PRIMARY KEY)",
                "CREATE TABLE child (parent integer REFERENCES parent ON DELETE CASCADE, n integer)",
                "INSERT INTO parent VALUES (1)");
        Destination parent = destination("parent", Traits.PLAIN);
        Destination child = destination("child", Traits.PLAIN);
        List<Write> writes = new ArrayList<>(List.of(insert(parent, "1")));
        for (int n = 0; n < 60; n++) {
            fixture.execute("INSERT INTO child VALUES (1, " + n + ")");
            writes.add(0, delete(child, "1 " + n));
            writes.add(insert(child, "1 " + n));
        }
        writes.add(0, delete(parent, "1"));

        applyBatch(writes, parent, child);

        assertThat(fixture.count("child")).isEqualTo(60);
    }
}
