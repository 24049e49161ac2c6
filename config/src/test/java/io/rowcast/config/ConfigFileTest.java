package io.rowcast.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"007", "no", "1.10", "0x1F", "1_000", "null", "2024-01-15", "12:30", "a$b", "$$"})
    void aScalarKeepsItsTypedText(String typed) {
        assertThat(read("value: " + typed, Setting::text)).isEqualTo(typed);
    }

    @Test
    void aLiteralKeepsItsType() {
        List<Object> literals = read(
                "value: [true, 'true', no, 12, 007, 1.10, 12345678901234567890.1, ~, !!str 5]",
                list -> list.list().stream().map(Setting::literal).toList());

        assertThat(literals)
                .containsExactly(
                        true,
                        "true",
                        "no",
                        12L,
                        "007",
                        new BigDecimal("1.10"),
                        new BigDecimal("12345678901234567890.1"),
                        null,
                        "5");
    }

    @Test
    void aVariableIsFilledInOnceAndAddsNoYaml() {
        assertThat(read("value: <${TRICKY}> $${TRICKY}", Setting::text)).isEqualTo("<a: [${B}] \\ $1> ${TRICKY}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "value: a",
                "value: [a]",
                "\uFEFFvalue: a",
                "# note\r\nvalue:\r\n  - a\r\n",
                "---\nvalue: a\n...\n",
                "value: a\n---\n",
                "{\"value\": [\"a\"]}",
                "other: &x a\nvalue: *x",
                "value: a\t# note",
                "other: &x {value: a}\n<<: *x",
                "other: &x {value: b}\n<<: [*x]\nvalue: a"
            })
    void readsAFileHoweverItIsWritten(String text) {
        List<String> items =
                read(text, list -> list.list().stream().map(Setting::text).toList());

        assertThat(items).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            other: 1|valeu: a               => :2: unknown key `valeu` in the file; the nearest valid key is `value`
            value: a|value: b               => :2: the key `value` is repeated from line 1
            other: a                        => :1: the file has no `value`
            value:                          => :1: `value` has no value
            value: [a]                      => :1: `value` must be a single value
            value: ${UNSET}                 => :1: the environment variable UNSET is not set
            value: ${hunter2                => not of the form ${NAME}
            {value: ${TRICKY}}              => ${NAME} has no quotes
            other:|\tvalue: hunter2         => :2: a tab stands
            value:\thunter2                 => :1: a tab stands
            value: [*]                      => a * without quotes
            value: *hunter2                 => is a YAML alias
            value: !hunter2                 => is a YAML tag
            value: a|other: &x [*x]         => is a YAML alias
            other: 1|value: "hunter2|x: 1   => :2: a quoted value is not closed
            value: "\\hunter2"              => :1: a quoted value
            value: @hunter2                 => :1: the YAML is not valid at column 8
            value: hunter2: x               => :1: the YAML is not valid
            other: 1|value:hunter2|x: 1     => :2: the YAML is not valid
            {value: a,hunter2}              => not a valid key with a value
            {value:hunter2}                 => not a valid key with a value
            value: [hunter2                 => close those opened on line 1
            other: 1|[hunter2]: a           => :2: a list, a map or an alias stands where a key should
            other: 1|value: hunter2\1x      => :2: this line holds a control character
            value: a|---|value: b           => :3: a second YAML document
            value:\240hunter2               => retype the no-break spaces
            other:\240|  value: hunter2      => :1: a no-break space stands
            other:|\240 a: 1|  b: hunter2    => :2: a no-break space stands
            |```yaml|value: hunter2|```     => :2: this line is a Markdown fence
            ~~~|value: hunter2|~~~          => :1: this line is a Markdown fence
            hunter2                         => the file must be a map
            |# nothing                      => holds no settings
            """)
    void tellsAMistakeOnceAndNeverEchoesASecret(String lines, String message) {
        RowcastException failure = failureOf(lines.replace('|', '\n'));

        assertThat(failure.problems()).hasSize(1);
        assertThat(failure).hasMessageStartingWith("rowcast.yaml:").hasMessageContaining(message);
        assertThat(failure).hasMessageNotContaining("hunter2").hasNoCause();
    }

    @Test
    void gathersEveryProblemInTheOrderOfLines() {
        assertThat(failureOf("value: [a]\nodd: 1\nother: ${UNSET}").problems())
                .extracting(problem -> problem.what().substring(0, 14))
                .containsExactly("rowcast.yaml:1", "rowcast.yaml:2", "rowcast.yaml:3");
    }

    @Test
    void refusesAFilePastItsLimits() {
        String doubling = IntStream.range(0, 40)
                .mapToObj(i -> "- &a" + (i + 1) + " [*a" + i + ", *a" + i + "]\n")
                .collect(joining("", "- &a0 x\n", ""));

        assertThat(failureOf(doubling)).hasMessageContaining("aliases expand the file");
        assertThat(failureOf("[".repeat(5000))).hasMessageContaining("more than 32 deep");
        assertThat(failureOf("#".repeat(ConfigFile.LARGEST + 1))).hasMessageContaining("larger than");
    }

    @Test
    void explainsAFileThatIsMissingOrNotUtf8() throws IOException {
        Path file = folder.resolve("other.yaml");
        assertThatThrownBy(() -> ConfigFile.open(file).read(Map.of(), Setting::text))
                .hasMessageContaining("rowcast init");

        Files.write(file, new byte[] {-1, -2, 'a', 0});
        assertThatThrownBy(() -> ConfigFile.open(file).read(Map.of(), Setting::text))
                .hasMessageContaining("save it as UTF-8");
    }

    private RowcastException failureOf(String text) {
        return catchThrowableOfType(RowcastException.class, () -> read(text, Setting::text));
    }

    private <T> T read(String text, Function<Setting, T> reader) {
        try {
            return ConfigFile.open(Files.writeString(folder.resolve("rowcast.yaml"), text))
                    .read(
                            Map.of("TRICKY", "a: [${B}] \\ $1"),
                            root -> reader.apply(root.section(Shape.Keys.of(
                                            "",
                                            "",
                                            List.of(
                                                    Input.of("value", Type.TEXT, ""),
                                                    Input.of("other", Type.TEXT, ""))))
                                    .required("value")));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
