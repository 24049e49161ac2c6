package io.rowcast.database.mariadb;

import io.rowcast.core.Change;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's part in a drain: it passes the changes on, and checks that they are all that happened to its rows. */
final class DrainedTable {
    private final Comparisons.Sound sound;
    private final Mark next;
    private final Census census;
    private final List<Codec> codecs;
    private final Witness witness;
    private final int[] referable;
    private final Set<String> events = new HashSet<>();
    private final String layout;
    private final UniqueValues uniqueValues;
    private long rows;
    private @Nullable Truncation truncation;
    private @Nullable String broken;

    /**
     * Starts with nothing seen.
     *
     * @param next the mark whose triggers are in charge after this drain
     * @param described the table as the catalog has it
     * @param layout see {@link Standing#layout}
     */
    DrainedTable(Comparisons.Sound sound, Mark next, Table described, String layout, Census census) {
        this.sound = sound;
        this.next = next;
        this.census = census;
        this.layout = layout;
        Census.Count before = sound.mark().count();
        this.uniqueValues = new UniqueValues(
                sound.table(),
                described,
                before != null && before.layout().equals(layout) ? before.uniqueValues() : null);
        this.codecs = Codec.of(sound.table().columns());
        this.witness = new Witness(sound.known(), sound.mark().witness());
        this.referable = sound.table()
                .positions(Cascades.uniqueKeys(described).flatMap(List::stream).toList());
    }

    Comparisons.Sound sound() {
        return sound;
    }

    TableName name() {
        return sound.table().name();
    }

    /** {@code whole} gives an aggregate of all its rows. */
    void count(Connection snapshot, ToLongFunction<String> whole) throws SQLException {
        Census.Count before = sound.mark().count();
        rows = before != null && before.layout().equals(layout)
                ? census.count(snapshot, name(), before.rows())
                : whole.applyAsLong("count(*)");
        if (before == null || rows == before.rows() + census.net()) {
            return;
        }
        if (rows < before.rows() + census.net() && census.couldHaveInserted(rows)) {
            truncation = new Truncation(sound.known(), census.net() - rows);
        } else {
            breakOff(unrecorded());
        }
    }

    private String unrecorded() {
        return "table " + name()
                + " lost or gained rows without a trigger firing, as by ALTER TABLE or a cascade that is new or gone";
    }

    boolean isTruncated() {
        return truncation != null;
    }

    /** Whether it has no rows when its first change is sent. */
    boolean startsEmpty() {
        Census.Count before = sound.mark().count();
        return truncation != null ? truncation.isAtStart() : before != null && before.rows() == 0;
    }

    /** Takes a change in the pass that finds the place of a TRUNCATE. */
    void preview(ChangeRows.Entry entry) throws SQLException {
        if (truncation != null) {
            Change change = entry.change(sound.table(), codecs);
            if (change != null) {
                truncation.see(entry.id, change);
            }
        }
    }

    void begin(Connection snapshot, Consumer<ChangeLog.Recorded> receiver) throws SQLException {
        if (truncation != null && !truncation.explains(snapshot)) {
            breakOff(unrecorded());
        } else if (truncation != null && truncation.isAtStart()) {
            // Nothing says when it happened.
            send(new Change.Truncate(sound.table()), 0, System.currentTimeMillis(), receiver);
        }
    }

    void send(ChangeRows.Entry entry, Consumer<ChangeLog.Recorded> receiver) throws SQLException {
        Change change = entry.change(sound.table(), codecs);
        if (change == null) {
            broken = entry.kind == 'X'
                    ? "a write to table " + name()
                            + " was made while a column or table that its triggers read was missing,"
                            + " or in a session whose max_recursive_iterations is too low for its cascades"
                    : "a row of table " + name() + " was too large for the server's max_allowed_packet";
            return;
        }
        send(change, entry.id, entry.epochMillis(), receiver);
        if (truncation != null && truncation.follows(entry.id, change)) {
            send(new Change.Truncate(sound.table()), entry.id, entry.epochMillis(), receiver);
        }
    }

    private void send(Change change, long id, long epochMillis, Consumer<ChangeLog.Recorded> receiver) {
        witness.see(change);
        uniqueValues.see(change);
        if (change instanceof Change.Delete) {
            events.add(Cascades.Root.name("DELETE", name()));
        } else if (change instanceof Change.Update update && !update.before().sameAt(referable, update.after())) {
            events.add(Cascades.Root.name("UPDATE", name()));
        }
        receiver.accept(new ChangeLog.Recorded(change, id, 0, epochMillis));
    }

    /** The events on this table that can have set off no cascade, since no such change was sent. */
    Stream<String> quietEvents() {
        return Stream.of("DELETE", "UPDATE")
                .map(event -> Cascades.Root.name(event, name()))
                .filter(event -> !events.contains(event));
    }

    /** Until its triggers were renewed, a new cascade went unrecorded, and one that is gone was still recorded. */
    void requireNoMissedCascade(Set<String> quiet) {
        Map<String, String> before = sound.mark().updates();
        Stream.concat(before.keySet().stream(), next.updates().keySet().stream())
                .filter(event ->
                        !Objects.equals(before.get(event), next.updates().get(event)) && !quiet.contains(event))
                .forEach(event -> breakOff("the cascades into table " + name() + " have changed, and " + event
                        + " may have set one off before the triggers were renewed"));
    }

    /** Gives the new mark. */
    Mark end(Connection snapshot, ToLongFunction<String> whole) throws SQLException {
        if (broken == null && !uniqueValues.agrees(whole)) {
            breakOff("table " + name()
                    + " has no key, and its triggers took a row that UPDATE IGNORE skipped for changed");
        }
        Census.Count count = new Census.Count(rows, layout, uniqueValues.number());
        if (!witness.agrees(snapshot)) {
            breakOff("table " + name()
                    + (truncation == null
                            ? " had rows changed without a trigger firing, as by ALTER TABLE"
                            : " was truncated more than once between two drains"));
        }
        if (sound.table().equals(sound.known())) {
            return next.with(count, witness.memory());
        }
        Witness wider = new Witness(sound.table(), null);
        wider.agrees(snapshot);
        return next.with(count, wider.memory());
    }

    void breakOff(String reason) {
        broken = broken == null ? reason : broken;
    }

    Optional<String> broken() {
        return Optional.ofNullable(broken);
    }
}
