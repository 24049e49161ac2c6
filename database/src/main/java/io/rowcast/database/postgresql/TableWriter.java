package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Write;
import io.rowcast.core.type.TextType;
import io.rowcast.database.RefusedException;
import io.rowcast.database.Where;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one destination set-wise: COPY for inserts, and one statement over arrays for updates and deletes. */
final class TableWriter {
    private static final Column SYSTEM_COLUMN = Column.of("ctid", TextType.UNLIMITED, false);
    private static final int MANY_ROWS = 1000;

    private final Server server;
    private final Connection connection;
    private final Destination destination;
    private final String subject;
    private final KeylessFinder finder;
    private final boolean byPrimaryKey;

    /** Each column's type without length or domain: a cast to those would cut a value short, where assigning fails. */
    private final Map<String, String> baseTypes = new HashMap<>();

    TableWriter(Server server, Connection connection, Destination destination) throws SQLException {
        this.server = server;
        this.connection = connection;
        this.destination = destination;
        this.subject = server.ownRows(connection, destination.name());
        this.finder = new KeylessFinder(server, connection, destination, subject);
        List<String> primaryKey = destination.table().primaryKey();
        this.byPrimaryKey = destination.isKeyed()
                && !primaryKey.isEmpty()
                && IntStream.of(destination.identity())
                        .mapToObj(position -> column(position).name())
                        .collect(toSet())
                        .equals(Set.copyOf(primaryKey));
        Sql.list(
                        connection,
                        Catalog.BASE_TYPES
                                + "SELECT attname, format_type(type, -1) FROM base JOIN pg_attribute USING (attrelid, attnum)",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        server.sqlNames(List.of(destination.name())))
                .forEach(column -> baseTypes.put(column.getKey(), column.getValue()));
    }

    void insert(Iterator<Row> rows) {
        Row first = rows.next();
        int[] set = setPositions(first);
        String table = server.sql(destination.name());
        if (set.length == 0) {
            Sql.Errors errors = server.errors().ofWrite(List.of());
            Sql.Step insertDefaults = () -> Sql.execute(connection, "INSERT INTO " + table + " DEFAULT VALUES");
            errors.run(insertDefaults);
            rows.forEachRemaining(row -> errors.run(insertDefaults));
            return;
        }
        String columns =
                Sql.quoteAll(IntStream.of(set).mapToObj(i -> column(i).name()).toList());
        UnaryOperator<Row> narrow = first.isPartial() ? row -> row.project(set) : UnaryOperator.identity();
        server.errors()
                .ofWrite(List.of())
                .run(() -> CopyInsert.run(
                        connection, "COPY " + table + " (" + columns + ") FROM STDIN", first, rows, narrow));
    }

    /**
     * An update's statement. Each row that it finds gives its place and, if there are counters, its address and their values.
     *
     * @param counters the positions of the set columns that UPDATE cannot write
     */
    record Update(String sql, Inputs inputs, List<Integer> counters) {}

    Update prepare(List<Write.Update> updates) {
        int[] identity = destination.identity();
        List<Fields> before = updates.stream()
                .map(update -> destination.isKeyed()
                        ? update.before().fieldsAt(identity)
                        : update.before().fields())
                .toList();
        List<Fields> after =
                updates.stream().map(update -> update.after().fields()).toList();
        boolean keysStay = destination.isKeyed()
                && updates.stream().allMatch(update -> destination.haveSameIdentity(update.before(), update.after()));
        Set<Integer> key = IntStream.of(identity).boxed().collect(toSet());
        Inputs inputs = new Inputs(updates.size());
        StringJoiner assignments = new StringJoiner(", ");
        List<Integer> counters = new ArrayList<>();
        for (int position : setPositions(updates.get(0).after())) {
            if (keysStay && key.contains(position)) {
                continue;
            }
            if (column(position).origin() == Column.Origin.STRICT_COUNTER) {
                counters.add(position);
            } else {
                assignments.add(Sql.quote(column(position).name()) + " = " + input(inputs, position, after));
            }
        }
        String condition = condition(inputs, before);
        String results = inputs.place()
                + (counters.isEmpty() ? "" : ", target.tableoid, target.ctid")
                + counters.stream()
                        .map(i -> ", target." + Sql.quote(column(i).name()))
                        .collect(joining());
        String sql = assignments.length() == 0
                ? "SELECT " + results + " FROM " + subject + " target" + inputs.source(",") + condition
                : "UPDATE " + subject + " target SET " + assignments + inputs.source("FROM") + condition + " RETURNING "
                        + results;
        return new Update(sql, inputs, counters);
    }

    int[] update(List<Write.Update> updates) {
        Update update = prepare(updates);
        List<Integer> counters = update.counters();
        int[] found = new int[updates.size()];
        List<Runnable> renumberings = new ArrayList<>();
        findByKey(update.inputs(), update.sql(), row -> {
            int place = row.getInt(1) - 1;
            found[place]++;
            for (int i = 0; i < counters.size(); i++) {
                if (!row.getString(4 + i)
                        .equals(updates.get(place).after().fields().text(counters.get(i)))) {
                    String table = row.getString(2);
                    String address = row.getString(3);
                    renumberings.add(() -> renumber(
                            table, address, counters, updates.get(place).after().fields()));
                    break;
                }
            }
        });
        renumberings.forEach(Runnable::run);
        return found;
    }

    /**
     * For many rows the planner would hash the whole table, and do so again for each chunk of a batch. It must stay free to
     * where the key may have no index. A statement that fails takes the setting with it.
     */
    private void findByKey(Inputs inputs, String sql, Inputs.Handler handler) {
        boolean steered = inputs.rows() >= MANY_ROWS && byPrimaryKey;
        inputs.run(
                connection,
                steered ? "SET LOCAL enable_hashjoin = off; " + sql + "; SET LOCAL enable_hashjoin = DEFAULT" : sql,
                server.errors(),
                handler);
    }

    /** UPDATE cannot set a column that is GENERATED ALWAYS AS IDENTITY, so the row is deleted and inserted again. */
    private void renumber(String table, String address, List<Integer> counters, Fields after) {
        String name = server.sql(destination.name());
        if (server.errors()
                .get(() -> Sql.test(
                        connection,
                        "SELECT EXISTS (SELECT FROM pg_constraint WHERE confrelid = ?::regclass AND confdeltype IN ('c', 'n', 'd'))",
                        name))) {
            throw new RefusedException(
                    RefusedException.Rule.OTHER,
                    "column " + column(counters.get(0)).name()
                            + " changed, which it cannot until it is SET GENERATED BY DEFAULT");
        }
        Inputs inputs = new Inputs(1);
        String condition = atAddress(inputs, new String[] {table}, new String[] {address});
        List<String> names = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ");
        for (Column column : destination.table().columns()) {
            int position = destination.columns().indexOf(column);
            if (column.origin() != Column.Origin.COMPUTED) {
                names.add(column.name());
                values.add(
                        counters.contains(position)
                                ? input(inputs, position, List.of(after))
                                : Sql.quote(column.name()));
            }
        }
        String sql =
                "WITH gone AS (DELETE FROM %s target%s RETURNING *) INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM gone"
                        .formatted(subject, condition, name, Sql.quoteAll(names), values);
        inputs.run(connection, sql, server.errors(), row -> {});
    }

    int[] delete(List<Row> rows) {
        Inputs inputs = new Inputs(rows.size());
        String condition = condition(inputs, rows.stream().map(Row::fields).toList());
        int[] found = new int[rows.size()];
        findByKey(
                inputs,
                "DELETE FROM " + subject + " target" + inputs.source("USING") + condition + " RETURNING "
                        + inputs.place(),
                row -> found[row.getInt(1) - 1]++);
        return found;
    }

    /** A statement and its values. */
    record Deletion(String sql, Inputs inputs) {}

    List<Deletion> deletions(List<Row> wheres, List<String> vacant) {
        List<Deletion> deletions = new ArrayList<>();
        for (Where where : Where.group(destination, wheres)) {
            Inputs inputs = new Inputs(where.rows().size());
            String condition = condition(inputs, where, vacant);
            deletions.add(
                    new Deletion("DELETE FROM " + subject + " target" + inputs.source("USING") + condition, inputs));
        }
        return deletions;
    }

    /** Locking in the key's order spares most deadlocks between streams that add to the same rows. */
    Map<Integer, Row> lock(List<Row> rows, int[] positions) {
        Inputs inputs = new Inputs(rows.size());
        String condition = condition(inputs, rows.stream().map(Row::fields).toList());
        String sql = "SELECT %s, %s FROM %s target%s%s ORDER BY %s FOR NO KEY UPDATE OF target"
                .formatted(
                        inputs.place(),
                        IntStream.of(positions)
                                .mapToObj(position -> stored(position) + "::text")
                                .collect(joining(", ")),
                        subject,
                        inputs.source(","),
                        condition,
                        IntStream.of(destination.identity())
                                .mapToObj(this::stored)
                                .collect(joining(", ")));
        Map<Integer, Row> found = new HashMap<>();
        RowBuilder builder = new RowBuilder();
        inputs.run(connection, sql, server.errors(), row -> {
            for (int i = 0; i < positions.length; i++) {
                builder.add(row.getString(i + 2));
            }
            found.put(row.getInt(1) - 1, builder.build());
        });
        return found;
    }

    void updateAll(Row where, Row row) {
        Inputs inputs = new Inputs(1);
        StringJoiner assignments = new StringJoiner(", ");
        for (int position : setPositions(row)) {
            assignments.add(
                    Sql.quote(column(position).name()) + " = " + input(inputs, position, List.of(row.fields())));
        }
        if (assignments.length() > 0) {
            String condition = condition(inputs, Where.of(destination, where), List.of());
            inputs.run(
                    connection,
                    "UPDATE " + subject + " target SET " + assignments + condition,
                    server.errors(),
                    unused -> {});
        }
    }

    private String condition(Inputs inputs, Where where, List<String> vacant) {
        StringJoiner condition = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        where.equal()
                .forEach(position -> condition.add(stored(position) + " = " + input(inputs, position, where.rows())));
        Stream.concat(where.nulls().stream(), vacant.stream())
                .forEach(name -> condition.add("target." + Sql.quote(name) + " IS NULL"));
        return condition.toString();
    }

    private String stored(int position) {
        return "target." + Sql.quote(column(position).name());
    }

    /** The WHERE clause that finds these rows. Equality cannot find a NULL, so such a key counts as none. */
    private String condition(Inputs inputs, List<Fields> rows) {
        int[] identity = destination.identity();
        if (!destination.isKeyed()
                || IntStream.of(identity)
                        .anyMatch(i -> column(i).nullable() && rows.stream().anyMatch(row -> row.isNull(i)))) {
            KeylessFinder.Addresses addresses = finder.find(rows);
            return atAddress(inputs, addresses.tables, addresses.places);
        }
        StringJoiner condition = new StringJoiner(" AND ", " WHERE ", "");
        for (int position : identity) {
            condition.add(stored(position) + " = " + input(inputs, position, rows));
        }
        return condition.toString();
    }

    private static String atAddress(Inputs inputs, @Nullable String[] tables, @Nullable String[] places) {
        return " WHERE target.tableoid = " + inputs.add(SYSTEM_COLUMN, "oid", tables) + " AND target.ctid = "
                + inputs.add(SYSTEM_COLUMN, "tid", places);
    }

    private String input(Inputs inputs, int position, List<Fields> rows) {
        Column column = column(position);
        return inputs.add(
                column, baseTypes.getOrDefault(column.name(), column.declared()), Inputs.texts(rows, position));
    }

    private int[] setPositions(Row row) {
        BitSet unset = row.unset();
        return IntStream.range(0, destination.columns().size())
                .filter(i -> !unset.get(i))
                .toArray();
    }

    private Column column(int position) {
        return destination.columns().get(position);
    }
}
