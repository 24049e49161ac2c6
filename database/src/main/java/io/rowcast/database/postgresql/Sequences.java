package io.rowcast.database.postgresql;

import io.rowcast.core.Problem;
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
import java.util.Set;

/** Moves the sequences that feed columns, as an identity or through a default of the column or its domain. */
final class Sequences {
    /** A default depends on the sequences that it names, unless it names one as text. */
    private static final String FEEDING = """
            WITH own AS (
                SELECT attrelid, attnum, attname, atttypid, d.oid AS fallback,
                       coalesce(pg_get_expr(adbin, adrelid), typdefault, '') AS expression
                FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
                LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
                WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped)
            SELECT attname, seqrelid::regclass::text, expression ~ '^nextval\\([^|]*\\)$' AS bare
            FROM own, LATERAL (
                SELECT objid FROM pg_depend
                WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = attrelid
                  AND refobjsubid = attnum AND deptype IN ('i', 'a')
                UNION SELECT refobjid FROM pg_depend
                WHERE refclassid = 'pg_class'::regclass
                  AND (classid, objid) = (CASE WHEN fallback IS NULL THEN 'pg_type' ELSE 'pg_attrdef' END::regclass,
                                          coalesce(fallback, atttypid))
                UNION SELECT to_regclass(substring(expression FROM 'nextval\\(\\(''([^'']+)''::text')))
                named (id)
            JOIN pg_sequence ON seqrelid = id ORDER BY attnum""";

    private final Server server;
    private final Connection connection;

    private record Feed(String column, String sequence, boolean bare) {}

    Sequences(Server server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    List<String> advance(List<Table> tables, Counter.Given given) throws SQLException {
        Map<String, List<Counter.Fed>> sequences = new LinkedHashMap<>();
        for (Table table : tables) {
            String rows = server.ownRows(connection, table.name());
            for (Feed feed : feeds(table)) {
                number(table, feed)
                        .ifPresent(value -> sequences
                                .computeIfAbsent(feed.sequence(), name -> new ArrayList<>())
                                .add(new Counter.Fed(rows, value, given.to(table.name(), feed.column()))));
            }
        }
        requirePrivileges(sequences.keySet());
        List<String> moves = new ArrayList<>();
        for (Map.Entry<String, List<Counter.Fed>> sequence : sequences.entrySet()) {
            advance(sequence.getKey(), sequence.getValue()).ifPresent(moves::add);
        }
        return moves;
    }

    private List<Feed> feeds(Table table) throws SQLException {
        return Sql.list(
                connection,
                FEEDING,
                row -> new Feed(row.getString(1), row.getString(2), row.getBoolean(3)),
                server.sql(table.name()));
    }

    Map<String, BigInteger> last(Table table) throws SQLException {
        Map<String, BigInteger> last = new HashMap<>();
        for (Feed feed : feeds(table)) {
            if (number(table, feed).isPresent()) {
                Counter counter = read(feed.sequence());
                last.put(feed.column(), counter.next().subtract(counter.step()));
            }
        }
        return last;
    }

    List<TableName> free() throws SQLException {
        return Sql.list(connection, """
                SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE relkind = 'S' AND relpersistence <> 't'
                  AND NOT starts_with(relname, 'rowcast_') AND NOT starts_with(nspname, 'rowcast_state')
                  AND NOT EXISTS (SELECT FROM pg_depend
                                  WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('i', 'a', 'e'))
                  AND NOT EXISTS (SELECT FROM pg_depend
                                  WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND deptype = 'n'
                                    AND classid IN ('pg_attrdef'::regclass, 'pg_type'::regclass))
                ORDER BY 1, 2""", row -> server.tableName(row.getString(1), row.getString(2)));
    }

    /** The column as a number; empty if its default makes something else of the sequence's value. */
    private static Optional<String> number(Table table, Feed feed) {
        String name = Sql.quote(feed.column());
        if (!table.columnNames().contains(feed.column())) {
            return Optional.empty();
        } else if (Counter.isNumeric(table.column(feed.column()))) {
            return Optional.of(name);
        }
        return Optional.of("substring(" + name + "::text FROM '^-?[0-9]{1,18}$')::bigint")
                .filter(number -> feed.bare());
    }

    private void requirePrivileges(Set<String> sequences) throws SQLException {
        List<Problem> problems = Sql.list(
                connection,
                """
                SELECT name, quote_ident(current_user) FROM unnest(?::text[]) name
                WHERE NOT (has_sequence_privilege(name, 'SELECT') AND has_sequence_privilege(name, 'UPDATE'))""",
                row -> new Problem(
                        "link " + server.link() + ": user " + row.getString(2) + " may not move sequence "
                                + row.getString(1),
                        "GRANT SELECT, UPDATE ON SEQUENCE " + row.getString(1) + " TO " + row.getString(2)),
                (Object) sequences.toArray(String[]::new));
        if (!problems.isEmpty()) {
            throw RowcastException.setup(problems);
        }
    }

    private Counter read(String sequence) throws SQLException {
        String name = "sequence " + sequence;
        return Sql.one(connection, """
                SELECT last_value::numeric + is_called::int * seqincrement, seqincrement, seqmin, seqmax
                FROM %s, pg_sequence WHERE seqrelid = ?::regclass""".formatted(sequence), row -> Counter.read(name, row), sequence);
    }

    private Optional<String> advance(String sequence, List<Counter.Fed> columns) throws SQLException {
        Counter counter = read(sequence);
        Optional<BigInteger> taken = counter.lastTaken(connection, columns).filter(counter::isBehind);
        if (taken.isEmpty()) {
            return Optional.empty();
        }
        BigInteger next = counter.after(taken.get(), "link " + server.link());
        // It looks again, since the sequence may have moved on while the columns were read.
        return Sql.first(
                connection,
                "SELECT setval(?::regclass, ?) FROM %s WHERE last_value %s ?"
                        .formatted(sequence, counter.step().signum() > 0 ? "<=" : ">="),
                row -> Counter.moved(counter.name(), next),
                sequence,
                taken.get().longValueExact(),
                taken.get().longValueExact());
    }
}
