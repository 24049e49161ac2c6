package io.rowcast.kafka.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.database.postgresql.PostgresTypes;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowShapeTest {
    private final ReadEvent.Parser parser = new ReadEvent.Parser();

    private record OneColumn(ColumnType type) implements RowShape.Targets {
        @Override
        public Optional<ColumnType> typeOf(String field) {
            return Optional.of(type);
        }

        @Override
        public boolean isStated(String field) {
            return false;
        }

        @Override
        public void requireUnused(String field) {}

        @Override
        public boolean holdsAny(String field, Predicate<String> test) {
            return false;
        }
    }

    /** The row, or else the reason why there is none. */
    private String read(String json, String targetType) {
        try {
            ReadEvent event = parser.parse(null, json.replace('\'', '"').getBytes(UTF_8), new RecordHeaders());
            RowShape shape = new RowShape(event, new OneColumn(PostgresTypes.read(targetType)));
            return shape.after(event, shape.table(TableName.of("t"))).toString();
        } catch (Unreadable fault) {
            return fault.getMessage();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            numeric(6,2)                   | '12.34'               | 12.34
            numeric(6,2)                   | '+y4='                | -12.34
            numeric(6,2)                   | 12.30                 | 12.30
            numeric(9,0)                   | '1234'                | its column v can be read both as digits and as base64
            numeric(4,0)                   | '1234'                | 1234
            numeric                        | {'scale':1,'value':'Dw=='} | 1.5
            numeric                        | 1e999999999           | its column v is not a decimal of 1 to 150000 digits
            bigint                         | 9223372036854775808   | its column v holds a number too large for an integer of 64 bits
            double precision               | -0.0                  | -0
            timestamp without time zone    | 1705320000000120      | 2024-01-15 12:00:00.00012
            timestamp without time zone    | '2024-01-15 12:00:00' | 2024-01-15 12:00:00
            timestamp with time zone       | '2024-01-15 12:00:00+02' | 2024-01-15 10:00:00+00
            timestamp(3) without time zone | 1705320000123         | 2024-01-15 12:00:00.123
            timestamp(3) without time zone | 1705320000000120      | its column v is a number that may count milliseconds or microseconds
            timestamp without time zone    | 253402300799000       | its column v is a number that may count milliseconds or microseconds
            time without time zone         | 43200000              | its column v is a number that may count milliseconds or microseconds
            time without time zone         | -1                    | its column v is out of range
            timestamp with time zone       | 1705320000000120      | its column v is a number, as a time with no zone is sent
            date                           | 'soon'                | its column v is out of range
            text                           | '\\ud800'           | its column v is not valid Unicode
            text                           | 'a','v':'b'           | its value names a field twice
            bytea                          | '?'                   | its column v is not base64
            real[]                         | [95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101] | \\U
            """)
    void withNoSchemaTheTargetsTypeSaysHowToRead(String type, String value, String expected) {
        String found = read("{'op':'c','after':{'v':" + value + "}}", type);
        assertThat(
                        expected.startsWith("its ")
                                ? found.substring(0, Math.min(found.length(), expected.length()))
                                : found)
                .isEqualTo(expected);
    }

    @Test
    void aKnownSchemaExcusesNothingAfterIt() {
        String start = "{'schema':{'fields':[{'field':'after','fields':[{'field':'v','type':'int32'}]}]},'payload':";
        assertThat(read(start + "{'op':'c','after':{'v':1}}}", "text")).isEqualTo("1");
        assertThat(read(start + "{'op':'c','after':{'v':2}}}", "text")).isEqualTo("2");
        assertThat(read(start + "{'op':'c','after':{'v':3}} }\n", "text")).isEqualTo("3");
        assertThat(read(start + "{'op':'c','after':{'v':4}}}}", "text")).isEqualTo("its value is not valid JSON");
        assertThat(read(start + "{'op':'c','after':{'v':5}}", "text")).isEqualTo("its value is not valid JSON");
        assertThat(read(start + "{'op':'c','after':{'v':'6'}}}", "text")).contains("not a whole number");
        assertThat(read(start + "{'op':'c','after':{}}}", "text")).contains("lacks column v");
        assertThat(read(start + "{'v':7}}", "text")).contains("no change event");
        assertThat(read("", "text")).isEqualTo("its value is not valid JSON");
        assertThat(read("[" + "0,".repeat(2_000_000) + "0]", "text")).contains("past a limit");
    }
}
