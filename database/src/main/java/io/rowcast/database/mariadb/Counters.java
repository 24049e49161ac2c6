package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Counter;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Moves AUTO_INCREMENT counters, and the sequences that defaults name. */
record Counters(Server server, Connection connection) {
    private static final String NAME = "(?:`(?:[^`]|``)++`|\"(?:[^\"]|\"\")++\")";
    private static final Pattern NEXT_VALUE = Pattern.compile("nextval\\((" + NAME + "(?:\\." + NAME + ")?)\\)");

    List<String> advance(List<Table> tables, Counter.Given given) throws SQLException {
        List<String> moves = new ArrayList<>();
        Map<String, List<Counter.Fed>> sequences = new LinkedHashMap<>();
        for (Table table : tables) {
            for (Column column :
                    table.columns().stream().filter(Counter::isNumeric).toList()) {
                Counter.Fed fed = new Counter.Fed(
                        Server.sql(table.name()), Sql.quote(column.name()), given.to(table.name(), column.name()));
                if (column.origin() == Column.Origin.COUNTER) {
                    advanceOwn(table, fed).ifPresent(moves::add);
                }
                NEXT_VALUE
                        .matcher(String.valueOf(column.expression()))
                        .results()
                        .forEach(found -> sequences
                                .computeIfAbsent(found.group(1), name -> new ArrayList<>())
                                .add(fed));
            }
        }
        for (Map.Entry<String, List<Counter.Fed>> sequence : sequences.entrySet()) {
            advanceSequence(sequence.getKey(), sequence.getValue()).ifPresent(moves::add);
        }
        return moves;
    }

    /** A sequence's cached values count as given. */
    Map<String, BigInteger> last(Table table) throws SQLException {
        Map<String, BigInteger> last = new HashMap<>();
        for (Column column : table.columns()) {
            Matcher sequence = NEXT_VALUE.matcher(String.valueOf(column.expression()));
            if (column.origin() == Column.Origin.COUNTER) {
                last.put(column.name(), own(table).next().subtract(BigInteger.ONE));
            } else if (sequence.matches()) {
                last.put(
                        column.name(),
                        Sql.one(
                                connection,
                                "SELECT next_not_cached_value - increment FROM " + sequence.group(1),
                                row -> new BigInteger(row.getString(1))));
            }
        }
        return last;
    }

    List<TableName> free() throws SQLException {
        List<String> defaults =
                Sql.list(connection, """
                SELECT column_default FROM information_schema.columns
                WHERE table_schema = database() AND instr(column_default, 'nextval(') > 0""", row -> row.getString(1).replaceAll("[`\"]", ""));
        return Sql.list(connection, """
                SELECT table_name FROM information_schema.tables
                WHERE table_schema = database() AND table_type = 'SEQUENCE' AND left(table_name, 8) <> 'rowcast_'
                ORDER BY 1""", row -> row.getString(1)).stream()
                .filter(name -> defaults.stream().noneMatch(named -> named.contains("." + name + ")")))
                .map(TableName::of)
                .toList();
    }

    private Counter own(Table table) throws SQLException {
        if (!server.isMariadb()) {
            Sql.execute(connection, "/*!80000 SET information_schema_stats_expiry = 0 */");
        }
        String name = "the AUTO_INCREMENT of table " + table.name();
        return Sql.one(
                connection, """
                SELECT coalesce(max(auto_increment), 1), 1, 0, ~0 FROM information_schema.tables
                WHERE table_schema = database() AND table_name = ?""", row -> Counter.read(name, row), table.name().name());
    }

    /** The server mostly keeps it ahead by itself. */
    private Optional<String> advanceOwn(Table table, Counter.Fed column) throws SQLException {
        Counter counter = own(table);
        return counter.lastTaken(connection, List.of(column))
                .filter(counter::isBehind)
                .map(taken -> {
                    BigInteger next = counter.after(taken, server.subject());
                    server.define(List.of("ALTER TABLE " + column.table() + " AUTO_INCREMENT = " + next));
                    return Counter.moved(counter.name(), next);
                });
    }

    private Optional<String> advanceSequence(String sequence, List<Counter.Fed> columns) throws SQLException {
        String name = "sequence " + sequence.replaceAll("[`\"]", "");
        try {
            Counter counter = Server.list(connection, """
                    SELECT next_not_cached_value, CASE increment WHEN 0 THEN @@global.auto_increment_increment ELSE increment END,
                           minimum_value, maximum_value FROM %s""".formatted(sequence), row -> Counter.read(name, row))
                    .get(0);
            Optional<BigInteger> taken = counter.lastTaken(connection, columns);
            if (taken.isEmpty()) {
                return Optional.empty();
            }
            BigInteger next = counter.after(taken.get(), server.subject());
            // Its cache hides where it stands, but it refuses to go back, and so tells whether that value was still to
            // come.
            return setNext(sequence, taken.get()) && setNext(sequence, next)
                    ? Optional.of(Counter.moved(name, next))
                    : Optional.empty();
        } catch (SQLException failure) {
            RowcastException cause = server.errors().translate(failure);
            throw cause.kind() == RowcastException.Kind.SETUP
                    ? RowcastException.setup(
                            cause.problems().get(0).what() + ", so " + name + " cannot be moved",
                            "GRANT SELECT, INSERT on the sequence, and SELECT on its tables, to the link's user")
                    : cause;
        }
    }

    private boolean setNext(String sequence, BigInteger value) throws SQLException {
        return Server.list(
                        connection,
                        "SELECT setval(" + sequence + ", " + value + ", 0) IS NOT NULL",
                        row -> row.getBoolean(1))
                .get(0);
    }
}
