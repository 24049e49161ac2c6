package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Write;
import io.rowcast.core.type.TemporalType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Writes one destination. Many keyed rows share a statement by being joined to the table as a list of literals. */
final class TableWriter {
    private final Writes writes;
    private final Destination destination;
    private final String table;
    private final List<Codec> codecs;
    private final int[] identity;

    TableWriter(Writes writes, Destination destination) {
        this.writes = writes;
        this.destination = destination;
        this.table = Server.sql(destination.name());
        this.codecs = Codec.of(destination.columns());
        this.identity = destination.identity();
    }

    void insert(Iterator<Row> rows) {
        if (!rows.hasNext()) {
            return;
        }
        Row first = rows.next();
        int[] set = setIn(first);
        String start = "INSERT INTO " + table + " (" + list(set, ", ", this::name) + ") VALUES ";
        Iterator<String> tuples = new Iterator<>() {
            private boolean begun;

            @Override
            public boolean hasNext() {
                return !begun || rows.hasNext();
            }

            @Override
            public String next() {
                Fields fields = (begun ? rows.next() : first).fields();
                begun = true;
                return "(" + list(set, ",", at -> codecs.get(at).stored(fields.text(at))) + ")";
            }
        };
        writes.inRuns(tuples, run -> writes.execute(start + String.join(",", run)));
    }

    int[] update(List<Write.Update> updates) {
        if (!destination.isKeyed() || updates.size() <= 1) {
            return updates.stream()
                    .mapToInt(update -> writes.execute("UPDATE %s t SET %s WHERE %s%s"
                            .formatted(
                                    table,
                                    assignments(update.after()),
                                    finds(update.before()),
                                    destination.isKeyed() ? "" : " LIMIT 1")))
                    .toArray();
        }
        List<Row> befores = updates.stream().map(Write.Update::before).toList();
        int[] found = count(befores);
        // The server must put rows aside before it changes a column that it finds them by.
        boolean moves =
                updates.stream().anyMatch(update -> !destination.haveSameIdentity(update.before(), update.after()));
        int[] all = setIn(updates.get(0).after());
        int[] others = IntStream.of(all)
                .filter(at -> IntStream.of(identity).noneMatch(part -> part == at))
                .toArray();
        int[] set = moves || others.length == 0 ? all : others;
        String assignments = list(set, ", ", at -> "t." + name(at) + " = i.v" + at) + unchangedTimes(set);
        writes.inRuns(
                IntStream.range(0, found.length)
                        .filter(place -> found[place] > 0)
                        .mapToObj(place -> {
                            Fields after = updates.get(place).after().fields();
                            return input(place, befores.get(place))
                                    + list(set, "", at -> "," + codecs.get(at).stored(after.text(at)) + " v" + at);
                        })
                        .iterator(),
                run -> writes.execute("UPDATE " + joined(run) + " SET " + assignments));
        return found;
    }

    int[] delete(List<Row> rows) {
        if (!destination.isKeyed()) {
            // A DELETE with a limit takes no alias.
            return rows.stream()
                    .mapToInt(row -> writes.execute(
                            "DELETE FROM %s WHERE %s LIMIT 1".formatted(table, holds(table, identity, row))))
                    .toArray();
        } else if (rows.size() == 1) {
            return new int[] {writes.execute("DELETE FROM " + table + " WHERE " + holds(table, identity, rows.get(0)))};
        }
        int[] found = count(rows);
        writes.inRuns(inputs(rows), run -> writes.execute("DELETE t FROM " + joined(run)));
        return found;
    }

    void deleteWhere(List<Row> wheres, List<String> vacant) {
        String empty = vacant.stream()
                .map(name -> " AND " + Sql.quote(name) + " IS NULL")
                .collect(joining());
        writes.inRuns(
                wheres.stream().map(where -> picks(table, where)).iterator(),
                run -> writes.execute("DELETE FROM " + table + " WHERE (" + String.join(" OR ", run) + ")" + empty));
    }

    void updateAll(Row where, Row row) {
        if (setIn(row).length > 0) {
            writes.execute("UPDATE %s t SET %s WHERE %s".formatted(table, assignments(row), picks("t", where)));
        }
    }

    Map<Integer, Row> lock(List<Row> rows, int[] positions) {
        List<Codec> read = IntStream.of(positions).mapToObj(codecs::get).toList();
        Map<Integer, Row> stored = new HashMap<>();
        RowBuilder builder = new RowBuilder();
        writes.inRuns(
                inputs(rows),
                run -> writes.query(
                                "SELECT i.n, " + Codec.selection(read, "t") + " FROM " + joined(run) + " FOR UPDATE",
                                row -> Map.entry(row.getInt(1), Codec.read(read, row, 2, builder)))
                        .forEach(found -> stored.put(found.getKey(), found.getValue())));
        return stored;
    }

    /** A statement tells only how many rows it found in all, so they are counted, and locked, beforehand. */
    private int[] count(List<Row> rows) {
        int[] found = new int[rows.size()];
        writes.inRuns(
                inputs(rows),
                run -> writes.query("SELECT i.n FROM " + joined(run) + " FOR UPDATE", row -> row.getInt(1))
                        .forEach(place -> found[place]++));
        return found;
    }

    private Iterator<String> inputs(List<Row> rows) {
        return IntStream.range(0, rows.size())
                .mapToObj(place -> input(place, rows.get(place)))
                .iterator();
    }

    private String input(int place, Row row) {
        Fields fields = row.fields();
        return "SELECT " + place + " n"
                + list(identity, "", at -> "," + codecs.get(at).literal(fields.text(at)) + " k" + at);
    }

    private String joined(List<String> inputs) {
        return "(" + String.join(" UNION ALL ", inputs) + ") i STRAIGHT_JOIN " + table + " t ON "
                + list(identity, " AND ", at -> codecs.get(at).holds("t", "i.k" + at));
    }

    /** The condition on the alias {@code t} that a row has this one's identity. */
    String finds(Row row) {
        return holds("t", identity, row);
    }

    /** The condition that a row has the set fields of {@code where}. */
    String picks(String alias, Row where) {
        return holds(alias, setIn(where), where);
    }

    private String holds(String alias, int[] positions, Row row) {
        Fields fields = row.fields();
        return positions.length == 0
                ? "TRUE"
                : list(
                        positions,
                        " AND ",
                        at -> codecs.get(at).holds(alias, codecs.get(at).literal(fields.text(at))));
    }

    private String assignments(Row row) {
        Fields fields = row.fields();
        return list(
                        setIn(row),
                        ", ",
                        at -> "t." + name(at) + " = " + codecs.get(at).stored(fields.text(at)))
                + unchangedTimes(setIn(row));
    }

    /** ON UPDATE CURRENT_TIMESTAMP would overwrite the source's value in a column that an update leaves out. */
    private String unchangedTimes(int[] set) {
        int[] times = IntStream.range(0, codecs.size())
                .filter(at -> IntStream.of(set).noneMatch(each -> each == at)
                        && destination.columns().get(at).type() instanceof TemporalType)
                .toArray();
        return list(times, "", at -> ", t." + name(at) + " = t." + name(at));
    }

    private int[] setIn(Row row) {
        BitSet unset = row.unset();
        return IntStream.range(0, codecs.size()).filter(at -> !unset.get(at)).toArray();
    }

    private String name(int position) {
        return Sql.quote(destination.columns().get(position).name());
    }

    private static String list(int[] positions, String separator, IntFunction<String> item) {
        StringJoiner list = new StringJoiner(separator);
        for (int position : positions) {
            list.add(item.apply(position));
        }
        return list.toString();
    }
}
