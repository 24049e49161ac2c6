package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FoldTest {
    private static final List<String> COLUMNS = List.of("id", "code");
    private static final Topology.Node ALONE = node(false, List.of());

    private Destination table = destination(List.of("id"), "id", "code");

    private static Destination destination(List<String> key, String... columns) {
        List<Column> all = Stream.of(columns)
                .map(name -> Column.of(name, TextType.UNLIMITED, true))
                .toList();
        return new Destination(
                new Table(TableName.of("t"), "any", all, key, List.of(), List.of()), COLUMNS, key, COLUMNS);
    }

    private static Topology.Node node(boolean triggered, List<ForeignKey> references) {
        return new Topology.Node(0, 0, triggered, false, references, new BitSet(), false);
    }

    private Topology.Node cascadingFrom(String column) {
        return node(
                false,
                List.of(new ForeignKey(
                        "k",
                        TableName.of("c"),
                        List.of("t"),
                        table.name(),
                        List.of(column),
                        ForeignKey.Action.CASCADE,
                        ForeignKey.Action.CASCADE,
                        ForeignKey.Timing.IMMEDIATE)));
    }

    private Write insert(String row) {
        return new Write.Insert(table, row(row));
    }

    private Write update(String before, String after) {
        return new Write.Update(table, row(before), row(after));
    }

    private Write delete(String row) {
        return new Write.Delete(table, row(row));
    }

    private static Row row(String letters) {
        return Row.of(letters.split(""));
    }

    private Optional<List<Write>> fold(Topology.Node node, Write... writes) {
        return Fold.intoRuns(table, node, List.of(writes))
                .map(runs -> runs.stream().flatMap(List::stream).toList());
    }

    @Test
    void eachRowKeepsOnlyItsNetEffect() {
        assertThat(fold(ALONE, insert("1a"), update("2a", "2b"), update("1a", "1b"), update("2b", "2c")))
                .contains(List.of(insert("1b"), update("2a", "2c")));
        assertThat(fold(ALONE, update("1a", "1b"), delete("1b"))).contains(List.of(delete("1a")));
        assertThat(fold(ALONE, insert("1a"), delete("1a"))).contains(List.of());
        assertThat(fold(ALONE, insert("1a"), delete("1a"), insert("1b"))).contains(List.of(insert("1b")));
    }

    @Test
    void deleteThenInsertIsAnUpdateUnlessTheDeleteDoesMore() {
        assertThat(fold(ALONE, delete("1a"), insert("1b"))).contains(List.of(update("1a", "1b")));
        assertThat(fold(cascadingFrom("id"), delete("1a"), insert("1b"))).isEmpty();

        table = destination(List.of("id"), "id", "code", "own");
        assertThat(fold(ALONE, delete("1a"), insert("1b"))).isEmpty();
    }

    @Test
    void changeOfAKeyOrOfACascadingColumnKeepsItsOrder() {
        assertThat(fold(ALONE, update("1a", "2a"))).isEmpty();
        assertThat(fold(cascadingFrom("code"), update("1a", "1b"))).isEmpty();
        assertThat(fold(cascadingFrom("id"), update("1a", "1b"))).contains(List.of(update("1a", "1b")));
    }

    @Test
    void manyUpdatesGoInTheOrderOfTheirKeys() {
        List<Write> sorted = IntStream.range(1000, 2000)
                .<Write>mapToObj(id -> new Write.Update(table, Row.of("" + id, "a"), Row.of("" + id, "b")))
                .toList();
        List<Write> shuffled = new ArrayList<>(sorted);
        Collections.shuffle(shuffled, new Random(1));

        assertThat(fold(ALONE, shuffled.toArray(Write[]::new))).contains(sorted);
    }

    @Test
    void triggersSeeEveryWrite() {
        assertThat(fold(node(true, List.of()), insert("1a"))).isEmpty();
    }

    @Test
    void softDeleteFoldsIntoWhatCameBeforeItButNotAfter() {
        Write mark = new Write.Mark(table, row("1x"));

        assertThat(fold(ALONE, insert("1a"), mark)).contains(List.of(insert("1x")));
        assertThat(fold(ALONE, mark, new Write.Upsert(table, row("1b")))).isEmpty();
    }

    @Test
    void sumThatLosesAndGainsRowsTakesTwoWrites() {
        table = new Destination(
                table.table(),
                COLUMNS,
                List.of("id"),
                COLUMNS,
                new Traits(Map.of(), List.of("code"), List.of(), List.of(), Traits.Filling.ACCUMULATED));
        Write loss = new Write.Mark(table, Row.of("1", "-1"));
        Write gain = new Write.Upsert(table, row("14"));

        assertThat(fold(ALONE, loss, loss, gain, loss, gain))
                .contains(List.of(new Write.Mark(table, Row.of("1", "-2")), new Write.Upsert(table, row("17"))));
    }

    @Test
    void equalRowsWithNoKeyStayApart() {
        table = destination(List.of(), "id", "code");

        assertThat(fold(ALONE, insert("1a"), insert("1a"), delete("1a"))).contains(List.of(insert("1a")));
        assertThat(fold(ALONE, update("1a", "2a"), update("2a", "3a"), delete("1a")))
                .contains(List.of(update("1a", "3a"), delete("1a")));
    }
}
