package io.rowcast.testkit.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Harness;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A value from PostgreSQL reaches a plain target exactly, or its stream stops. */
public interface PlainValueCases extends Harness {
    /** Each is a type, a value, and the same value in the target's SQL. */
    default Stream<String> exactValues() {
        return Stream.of(
                "boolean | true | TRUE",
                "bigint | 9223372036854775807 | 9223372036854775807",
                "numeric(38,10) | '-1234567890123456789012345678.0123456789' | -1234567890123456789012345678.0123456789",
                "numeric | '1.50' | 1.5",
                "real | '0.1' | 0.1",
                "float8 | '1.7976931348623157e308' | CAST('1.7976931348623157E308' AS double precision)",
                "float8 | '0.30000000000000004' | CAST('0.30000000000000004' AS double precision)",
                "text | '' | ''",
                "text | 'I\u0131 ''\\ ?' | 'I\u0131 ''\\ ?'",
                "varchar(1) | '\uD83D\uDE00' | '\uD83D\uDE00'",
                "char(3) | 'a' | 'a'",
                "bytea | '\\x00ff' | X'00ff'",
                "bytea | '' | X''",
                "date | '1582-10-15' | DATE '1582-10-15'",
                "date | '9999-12-31' | DATE '9999-12-31'",
                "time | '23:59:59.999999' | TIME '23:59:59.999999'",
                "timestamp | '2024-03-31 02:30:00.000001' | TIMESTAMP '2024-03-31 02:30:00.000001'",
                "timestamp | '1850-01-01 00:00:00' | TIMESTAMP '1850-01-01 00:00:00'",
                "timestamptz | '2024-10-27 02:30:00.5+01' | CAST('2024-10-27 01:30:00.5+00:00' AS timestamp(6) with time zone)",
                "jsonb | '{\"a\": 1}' | '{\"a\": 1}'");
    }

    /** Each is a type, a value, and the type of the target's column. */
    default Stream<String> refusedValues() {
        return Stream.of(
                "numeric | 'NaN' | numeric(9,2)",
                "numeric | 1.005 | numeric(9,2)",
                "integer | 128 | tinyint",
                "integer | NULL | integer NOT NULL",
                "date | 'infinity' | date",
                "time | '24:00:00' | time",
                "timestamp | '2024-01-01 00:00:00.0001' | timestamp(3)",
                "text | 'a  ' | varchar(2)",
                "text | '\uD83D\uDE00' | varchar(1)",
                "bytea | '\\x00' | binary(2)",
                "text | '1.5' | interval second(2,0)");
    }

    private static List<String[]> cases(Stream<String> lines) {
        return lines.map(line -> line.split(" \\| ", 3)).toList();
    }

    @Test
    default void valuesArriveExactlyByLoadInsertAndUpdateAndFindAKeylessRow() {
        List<String[]> cases = cases(exactValues());
        String columns = IntStream.range(0, cases.size())
                .mapToObj(i -> "v" + i + " " + cases.get(i)[0])
                .collect(joining(", "));
        String names = IntStream.range(0, cases.size()).mapToObj(i -> "v" + i).collect(joining(", "));
        String values = cases.stream().map(each -> each[1]).collect(joining(", "));
        source().execute(
                        "CREATE TABLE keyed (id integer PRIMARY KEY, " + columns + ")",
                        "CREATE TABLE keyless (id integer, " + columns + ")");
        List<String> tables = List.of("keyed", "keyless");
        tables.forEach(table -> source().execute(
                        "INSERT INTO %1$s VALUES (1, %2$s), (9, %2$s)".formatted(table, values),
                        "INSERT INTO " + table + " (id) VALUES (2)"));
        drain();
        tables.forEach(table -> source().execute(
                        "UPDATE %s SET (%s) = (%s) WHERE id = 2".formatted(table, names, values),
                        "INSERT INTO %s VALUES (3, %s)".formatted(table, values),
                        "DELETE FROM " + table + " WHERE id = 9"));
        drain();

        for (String table : tables) {
            assertThat(target().count(table)).isEqualTo(3);
            for (int i = 0; i < cases.size(); i++) {
                assertThat(target().count(table + " WHERE v" + i + " = " + cases.get(i)[2]))
                        .as("%s in %s is %s", cases.get(i)[2], table, target().exactly("v" + i, "FROM " + table))
                        .isEqualTo(3);
            }
        }
    }

    @Test
    default void valueThatTheTargetWouldChangeStopsItsStreamAndNamesItsColumn() {
        List<String[]> cases = cases(refusedValues());
        for (int i = 0; i < cases.size(); i++) {
            source().execute(
                            "CREATE TABLE t%d (id integer PRIMARY KEY, awkward %s)".formatted(i, cases.get(i)[0]),
                            "INSERT INTO t%d VALUES (7, %s)".formatted(i, cases.get(i)[1]));
            target().execute("CREATE TABLE t%d (id integer PRIMARY KEY, awkward %s)".formatted(i, cases.get(i)[2]));
        }
        rowcast()
                .pipes(IntStream.range(0, cases.size())
                        .mapToObj("t%1$d: from: source, to: [target], tables: [t%1$d]"::formatted)
                        .toArray(String[]::new));

        List<String> lines = rowcast()
                .runOnce()
                .assertFails(3)
                .err()
                .toLowerCase(Locale.ROOT)
                .lines()
                .toList();

        for (int i = 0; i < cases.size(); i++) {
            String row = "table t" + i + ", key (id=7)";
            assertThat(lines)
                    .as(String.join(" ", cases.get(i)))
                    .anyMatch(line -> line.contains(row) && line.contains("awkward"));
            target().assertHolds("t" + i);
        }
    }
}
