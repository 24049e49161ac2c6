package io.rowcast.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rowcast.core.Problem;
import io.rowcast.database.mariadb.BinlogTarget;
import io.rowcast.database.mariadb.EventsTarget;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** One small input for each way in which a parser has crashed, hung, filled the heap or taken damage for data. */
class FindingsTest {
    static Stream<Arguments> findings() {
        return Stream.of(
                arguments("rows", text("a\\"), "ends within an escape"),
                arguments("record-text", text("(1,2"), "not as Rowcast's trigger wrote it"),
                arguments("record-text", text("(\"a\\"), "not as Rowcast's trigger wrote it"),
                arguments("record-text", text("[1)"), "not as Rowcast's trigger wrote it"),
                arguments("values", Samples.choosing(0, ""), "form of a SQLite value"),
                arguments("values", Samples.choosing(0, "i1x"), "form of a SQLite value"),
                arguments("values", Samples.choosing(0, "b0"), "form of a SQLite value"),
                arguments("values", Samples.choosing(6, "1x"), "form of its column's type"),
                arguments("values", Samples.choosing(7, ""), "form of its column's type"),
                arguments("values", Samples.choosing(7, "1e999999999"), "more digits than any column keeps"),
                arguments("values", Samples.choosing(10, "--1"), "form of its column's type"),
                arguments("values", Samples.choosing(12, "\\x0"), "form of its column's type"),
                arguments("payloads", Samples.hex("49"), "journal is damaged"),
                arguments("payloads", Samples.hex("49 00000001 7fffffff"), "journal is damaged"),
                arguments("payloads", Samples.hex("58 00000001"), "journal is damaged"),
                arguments("row-files", Samples.hex("00000001 7fffffff"), "was damaged"),
                arguments("row-files", Samples.hex("00000001 ffffffff"), "was damaged"),
                arguments("row-files", Samples.hex("00000001 00000000 00000007 00000004 7fffffff"), "was damaged"),
                arguments("checkpoints", Samples.choosing(0, ""), "was damaged"),
                arguments("checkpoints", Samples.choosing(0, "null"), "was damaged"),
                arguments("checkpoints", Samples.choosing(0, "{}"), "was damaged"),
                arguments("checkpoints", Samples.choosing(3, "{\"drain\":1,\"ranges\":[null]}"), "was damaged"),
                arguments("batches", Samples.choosing(1, "not gzip"), "Rowcast did not write"),
                arguments("batches", Samples.choosing(2, "{}"), "Rowcast did not write"),
                arguments("notes", Samples.choosing(0, "{}"), "a note that cannot be read"),
                arguments("notes", Samples.choosing(1, "null"), "a note that cannot be read"),
                arguments("notes", Samples.choosing(3, "{}"), "definition that cannot be read"),
                arguments("notes", Samples.choosing(4, "{"), "pipes that cannot be read"),
                arguments("binlog", Samples.hex("17 04 0100 a601"), "cut short"),
                arguments("binlog", BinlogTarget.input(23, "0100 fe ffffffffffffffff"), "other columns"),
                arguments("binlog", BinlogTarget.input(166, "0100 08 ff 84 7fffff00 00"), "as long as it says"),
                arguments("binlog-events", EventsTarget.event(162, "01"), "cut short"),
                arguments("binlog-events", EventsTarget.event(4, "04"), "cut short"),
                arguments("binlog-events", EventsTarget.event(2, "00000000 00000000 01 0000 ffff"), "cut short"),
                arguments("binlog-events", EventsTarget.event(19, "070000000000 0100 20"), "cut short"),
                arguments("binlog-events", EventsTarget.rotation("bin.0000&0"), "is damaged after"),
                arguments("binary-json", Samples.hex("02 0100 0700 020000"), "holds itself"));
    }

    @Test
    void anotherNodesErrorMayLackItsFix() {
        assertThat(Problem.parse("it broke. Fix: ")).containsExactly(new Problem("it broke", ""));
    }

    private static byte[] text(String input) {
        return input.getBytes(UTF_8);
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("findings")
    void inputIsRefusedInWords(String name, byte[] input, String words) {
        Target target = Targets.ALL.get(name);

        assertThat(catchException(() -> target.read(input)))
                .hasMessageContaining(words)
                .matches(failure -> target.isRefusal((Exception) failure), "is a refusal");
    }
}
