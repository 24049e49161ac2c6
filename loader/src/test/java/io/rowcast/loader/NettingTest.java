package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Destination;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.testkit.Engine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Events that change only the spelling of a key, which the target takes for the same, or a value that others refer to. */
class NettingTest extends OnEachEngine {
    private static final Traits EVENTS = events(EventTraits.NONE, false);
    private static final Traits LAGGING = events(new EventTraits(false, true, false), false);

    private static Traits events(EventTraits topic, boolean keepsDeletedRows) {
        return new Traits(
                Map.of(), List.of(), List.of(), List.of(), Traits.Filling.COMPARED, true, topic, keepsDeletedRows);
    }

    @BeforeEach
    void createCollation() {
        if (engine == Engine.POSTGRESQL) {
            fixture.execute(
                    "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
        }
    }

    private void applyBatch(List<Write> writes, Destination... destinations) {
        assertThat(target(destinations).apply(writes::forEach, listener, AT, AT.at(1)))
                .as("%s", refused)
                .isTrue();
    }

    private Destination tree() {
        fixture.execute(
                "CREATE TABLE tree (name text COLLATE nocase PRIMARY KEY, up text COLLATE nocase REFERENCES tree ON DELETE CASCADE ON UPDATE CASCADE)");
        return destination("tree", EVENTS);
    }

    @Test
    void aRowOfATableThatCascadesToItselfOutlastsItsFormerSpellings() {
        Destination tree = tree();
        fixture.execute("INSERT INTO tree VALUES ('once', NULL), ('twice', NULL), ('back', NULL), ('gone', NULL)");

        applyBatch(
                List.of(
                        delete(tree, "once ?"),
                        upsert(tree, "ONCE -"),
                        delete(tree, "twice ?"),
                        upsert(tree, "Twice -"),
                        delete(tree, "Twice ?"),
                        upsert(tree, "TWICE -"),
                        delete(tree, "back ?"),
                        upsert(tree, "BACK -"),
                        delete(tree, "BACK ?"),
                        upsert(tree, "back -"),
                        upsert(tree, "new -"),
                        delete(tree, "new ?"),
                        upsert(tree, "NEW -"),
                        delete(tree, "gone ?"),
                        upsert(tree, "GONE -"),
                        delete(tree, "GONE ?")),
                tree);

        assertThat(fixture.query("SELECT name FROM tree")).containsExactlyInAnyOrder("ONCE", "TWICE", "back", "NEW");
    }

    @Test
    void descendantsStayWithAParentThatIsSpeltAnew() {
        Destination tree = tree();
        fixture.execute("INSERT INTO tree VALUES ('a', NULL), ('b', 'a'), ('c', 'b')");

        applyBatch(List.of(upsert(tree, "b A"), delete(tree, "a ?"), upsert(tree, "A -")), tree);

        fixture.assertHolds("tree", "A|<null>", "b|A", "c|b");
    }

    @Test
    void aParentIsSpeltAnewThoughAnotherTableRefersToIt() {
        fixture.execute(
                "CREATE TABLE tag (name text COLLATE nocase PRIMARY KEY, n integer)",
                "CREATE TABLE post (id integer PRIMARY KEY, tag text COLLATE nocase REFERENCES tag ON DELETE CASCADE)",
                "INSERT INTO tag VALUES ('a', 0)",
                "INSERT INTO post VALUES (1, 'a'), (2, 'a')");
        Destination tag = destination("tag", EVENTS);
        Destination post = destination("post", EVENTS);

        applyBatch(List.of(delete(tag, "a ?"), upsert(tag, "A 1"), delete(post, "2 ?")), tag, post);

        fixture.assertHolds("tag", "A|1");
        fixture.assertHolds("post", "1|a");
    }

    @Test
    void aParentAnswersOnlyToItsStoredSpelling() {
        tree();
        Destination tree = destination("tree", LAGGING);
        fixture.execute("INSERT INTO tree VALUES ('gone', NULL), ('KEPT', NULL), ('a', NULL), ('b', 'a')");

        applyBatch(
                List.of(
                        delete(tree, "GONE ?"),
                        delete(tree, "gone ?"),
                        delete(tree, "kept ?"),
                        upsert(tree, "A -"),
                        delete(tree, "a ?"),
                        upsert(tree, "b A")),
                tree);
        fixture.assertHolds("tree", "KEPT|<null>", "A|<null>", "b|A");

        Write early = upsert(tree, "kept b");
        assertThat(target(tree).apply(List.of(early)::forEach, listener, AT, AT.at(1)))
                .isFalse();
        assertThat(refused).containsOnlyKeys(early);
    }

    @Test
    void childrenEndWhereTheirOwnEventsPutThem() {
        fixture.execute(
                "CREATE TABLE parent (id integer PRIMARY KEY, code text NOT NULL UNIQUE)",
                "CREATE TABLE child (id integer PRIMARY KEY, code text REFERENCES parent (code) ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED)",
                "CREATE TABLE part (code text REFERENCES parent (code) ON UPDATE CASCADE, n integer, PRIMARY KEY (code, n))",
                "INSERT INTO parent VALUES (1, 'x'), (2, 'z')",
                "INSERT INTO child VALUES (10, 'x'), (20, 'x')",
                "INSERT INTO part VALUES ('x', 1), ('x', 2)");
        Destination parent = destination("parent", EVENTS);
        Destination child = destination("child", EVENTS);
        Destination part = destination("part", EVENTS);
        Write early = upsert(parent, "1 y");
        List<Write> own = List.of(upsert(child, "10 y"), delete(part, "x 1"), upsert(part, "y 1"), early);

        assertThat(target(parent, child, part).apply(own::forEach, listener, AT, AT.at(1)))
                .isFalse();
        assertThat(refused).containsOnlyKeys(early);

        applyBatch(Stream.concat(Stream.of(upsert(parent, "2 x")), own.stream()).toList(), parent, child, part);
        fixture.assertHolds("child", "10|y", "20|x");
        fixture.assertHolds("part", "y|1", "x|2");
    }

    @Test
    void theRemovalOfAFormerSpellingDoesNotFollowTheNewRow() {
        fixture.execute(
                "CREATE TABLE soft (name text COLLATE nocase PRIMARY KEY, live integer)",
                "CREATE TABLE part (name text COLLATE nocase, n integer, PRIMARY KEY (name, n))",
                "INSERT INTO soft VALUES ('a', 1)",
                "INSERT INTO part VALUES ('a', 1)");
        Destination soft = destination("soft", events(EventTraits.NONE, true));
        Destination part = destination(
                "part",
                new Traits(
                        Map.of(),
                        List.of(),
                        List.of("n"),
                        List.of(),
                        Traits.Filling.COMPARED,
                        true,
                        EventTraits.NONE,
                        false));

        applyBatch(
                List.of(
                        new Write.Mark(soft, row(soft, "a 0")),
                        upsert(soft, "A 1"),
                        delete(part, "a 1"),
                        upsert(part, "A 1")),
                soft,
                part);

        assertThat(List.of(fixture.query("SELECT live FROM soft"), fixture.rows("part")))
                .containsExactly(List.of("1"), List.of("A|1"));
    }
}
