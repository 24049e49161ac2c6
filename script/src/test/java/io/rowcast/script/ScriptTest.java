package io.rowcast.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Column;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptTest {
    private static final List<Column> COLUMNS = new ArrayList<>();
    private static final List<Object> ROW = new ArrayList<>();

    static {
        column("name", TextType.UNLIMITED, " Iris😀 ");
        column("missing", TextType.UNLIMITED, null);
        column("id", new IntegerType(64), Long.MAX_VALUE);
        column("count", new IntegerType(32), 3L);
        column("nothing", new IntegerType(32), null);
        column("price", new DecimalType(10, 2), new BigDecimal("19.90"));
        column("ratio", new FloatType(64), 0.1);
        column("born", TemporalType.DATE, LocalDate.of(1999, 12, 31));
        column("Order `No`", new IntegerType(32), 7L);
        column("size", new IntegerType(32), 5L);
        column("photo", new BinaryType(), new byte[] {1});
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            1000 - (id * 10 + 1)                  => true
            price * 100                           => true
            'eu' + text(id) + 7                   => true
            id + '-' + name + ':' + (count + 1)   => true
            concat('eu-', name)                   => true
            concat_ws('/', id, count)             => true
            id * 0                                => false
            id % 2                                => false
            id + count                            => false
            id * 1000 + count                     => false
            '' + id + '0' + count                 => false
            concat_ws('', id, count)              => false
            name + '-' + missing                  => false
            'eu-' + lower(name)                   => false
            name.trim()                           => false
            """)
    void knowsWhenTwoRowsCannotGetOneResult(String script, boolean reversible) {
        assertThat(Script.compile(script, COLUMNS).isReversible()).isEqualTo(reversible);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            name.trim() + '!' + count                       => Iris😀!3
            trim(NAME).toLowerCase().toUpperCase()          => IRIS😀
            name + ' ' + missing                            =>
            name.trim() + (missing ?? '-')                  => Iris😀-
            missing.trim().length()                         =>
            (missing + 'x').trim() ?? 'none'                => none
            missing.trim() == null                          => true
            name.replace(missing, 'x')                      =>
            length(missing)                                 =>
            name.trim().length()                            => 5
            name.substring(5, 6) + name.substring(99)       => 😀
            name.lastIndexOf(' ')                           => 6
            name.replace('i', '$0').trim()                  => Ir$0s😀
            'it\\'s 1.5 `x`'                                => it's 1.5 `x`
            id + 1                                          => 9223372036854775808
            -id - 2                                         => -9223372036854775809
            id * id                                         => 85070591730234615847396907784232501249
            0.1 + 0.2 == 0.3                                => true
            1.00000000000000000001 * 010                    => 10.00000000000000000010
            ratio * count                                   => 0.3
            price * count                                   => 59.70
            7 / 2                                           => 3.5
            -7 % count                                      => -1
            round(price / count, 2)                         => 6.63
            round(-2.5) + floor(1.9) + ceil(.1) + abs(-1)   => 0
            number(' 12.50 ') + 1e2                         => 112.50
            nothing + 1                                     =>
            -nothing                                        =>
            nothing > 0 || nothing <= 0                     => false
            nothing == NULL AND count != null               => true
            not (count > 5) and missing != 'x'              => true
            !nothing                                        =>
            nothing ? 'yes' : 'no'                          => no
            count > 2 ? size : trim(name).length()          => 5
            count > 5 ? count : trim(name)                  => Iris😀
            count > 2 ? price : 0                           => 19.90
            born < '2000-01-01' ? born : null               => 1999-12-31
            upper(left(trim(name), 2)) + right(name, 2).rtrim() => IR😀
            left('abcd', -1) + right('abcd', -3)            => abcd
            lpad(count, 4, '0') + rpad('abc', 2) + rpad('x', 4, 'yz') => 0003abxyzy
            substr('abcdef', 2, 3) + strpos('abc', 'c')     => bcd3
            initcap('ada KING-noel')                        => Ada King-Noel
            concat('a', missing, count) + concat_ws('-', 1, missing, 2) => a31-2
            coalesce(missing, nullif('a', 'a'), 'z')        => z
            missing.coalesce('z')                           => z
            split_part('a.b.c', '.', 2) + split_part('a.b.c', '.', -1) + split_part('a', '.', 5) => bc
            regexp_replace('a1b22', '(\\d+)', '<$1>')       => a<1>b<22>
            regexp_substr('id=42;', '=(\\d+)')              => 42
            regexp_like(name, '^x')                         => false
            least(count, nothing, 7) + max(price, 2)        => 22.90
            power(2, 70) + pow(2, -2)                       => 1180591620717411303424.25
            trunc(-1.99, 1) + mod(7, 4) + sign(-5) + sqrt(16) => 4.1
            year(born) + month(born) + day(born) + quarter(born) => 2046
            hour('2024-01-01 10:30:00+02') + minute('10:30') => 38
            add_months(born, 2)                             => 2000-02-29
            add_hours(born, 25)                             => 2000-01-01 01:00:00
            date_diff('day', born, '2000-03-01')            => 61
            date_trunc('week', born)                        => 1999-12-27
            date(date_trunc('month', '2024-02-15 10:00:00')) => 2024-02-01
            to_char(born, 'Dy DD Mon YYYY')                 => Fri 31 Dec 1999
            to_date('20240229', 'YYYYMMDD')                 => 2024-02-29
            to_timestamp('01.02.2024 03:04 pm', 'DD.MM.YYYY HH12:MI AM') => 2024-02-01 15:04:00
            epoch('1970-01-02 00:00:00.5')                  => 86400.5
            from_epoch(-0.5)                                => 1969-12-31 23:59:59.5+00:00
            to_zone(from_zone('2024-07-01 12:00', 'Europe/Paris'), 'UTC') => 2024-07-01 10:00:00
            `Order ``No``` + size                           => 12
            """)
    void evaluatesToAValueThatItsTypeHolds(String text, String expected) {
        Script script = Script.compile(text, COLUMNS);
        Object result = script.evaluate(ROW::get);

        assertThat(result == null ? null : Values.text(result)).isEqualTo(expected);
        if (result != null) {
            ColumnType type = script.type().orElseThrow();
            assertThat(Values.text(type.decode(type.encode(result)))).isEqualTo(expected);
        }
    }

    @Test
    void infersATypeThatCannotOverflow() {
        assertThat(Script.compile("count * size", COLUMNS).type()).contains(new IntegerType(64));
        assertThat(Script.compile("id + 1", COLUMNS).type()).contains(DecimalType.UNLIMITED);
        assertThat(Script.compile("count > 1", COLUMNS).type()).contains(new BooleanType());
        assertThat(Script.compile("born ?? null", COLUMNS).type()).contains(TemporalType.DATE);
        assertThat(Script.compile("null", COLUMNS).type()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            nmae + 1                    => unknown column `nmae`; the nearest is `name`
            name.toUperCase()           => the nearest is `toUpperCase`
            name.substring()            => wrong number of arguments
            name.getClass()             => unknown function
            name.repeat(2000000000)     => unknown function
            name.class                  => unexpected .
            new('java.io.File', 'x')    => unknown function
            while (true) 1              => unknown function
            set('a', 1)                 => unknown function
            old.count + 1               => only a column's rule can
            dml == 'INSERT'             => only a column's rule can
            count > 1 ? 1 : drop()      => only a column's rule can
            old.cont                    => the nearest is `count`
            regexp_like(name, name)     => not plain text
            regexp_like(name, '(')      => pattern that is not valid
            to_char(born, 'yyyy-qq')    => unknown field at `qq`
            date_trunc('eon', born)     => unknown unit
            count = 1                   => unexpected =
            count++                     => not one valid expression
            count -> count              => not one valid expression
            1 .. 100                    => unexpected
            count; count                => unexpected ;
            count count                 => not one valid expression
            count +                     => not one valid expression
            (count)(1)                  => not one valid expression
            `name`(1)                   => wrong number of arguments
            name ?: 'x'                 => not one valid expression
            name IN ('a', 'b')          => SQL's `IN`
            name is not null            => SQL's `is`
            count <> 1                  => SQL's `<>`
            'open                       => unexpected '
            """)
    void refusesWhenCompiling(String text, String message) {
        assertThatThrownBy(() -> Script.compile(text, COLUMNS))
                .isInstanceOf(ScriptException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            price / (count - 3)     => divides by zero
            to_date(name, 'YYYYMMDD') => cannot work on
            to_date('20230229', 'YYYYMMDD') => cannot work on
            year(name)              => where it needs a date or time
            power(9, 2000000000)    => more than 2000 digits
            lpad(name, 2000000000)  => more than 16000000 characters
            regexp_replace(name, 'I', '$3') => names no group
            regexp_like(rpad('', 60, 'a'), '(.*a){20}b') => too many steps
            name * 2                => found text where it needs a number
            number(name)            => found text where it needs a number
            name > 1                => compares text with a number
            name ? 1 : 2            => where it needs true or false
            name + photo            => found binary data where it needs text
            name.substring(price)   => small whole number
            """)
    void failsWithoutShowingValues(String text, String message) {
        Script script = Script.compile(text, COLUMNS);

        assertThatThrownBy(() -> script.evaluate(ROW::get))
                .isInstanceOf(ScriptException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("Iris")
                .hasNoCause();
    }

    @Test
    void boundsWhatAScriptMayMake() {
        Script text = Script.compile("'a'" + ".replace('a', 'aaaaaaaaaaaaaaaa')".repeat(12), COLUMNS);
        Script number = Script.compile("id" + " * id".repeat(200), COLUMNS);

        assertThatThrownBy(() -> text.evaluate(ROW::get)).hasMessageContaining("more than 16000000 characters");
        assertThatThrownBy(() -> number.evaluate(ROW::get)).hasMessageContaining("more than 2000 digits");
    }

    @Test
    void takesAScriptAtItsLimitsAndRefusesOnePastThem() {
        String deepest = "(abs(1 + ".repeat(8) + "count" + "))".repeat(8);
        String longest = "count == 0 ? 0 : ".repeat(160) + "count";

        assertThat(Script.compile(deepest, COLUMNS).evaluate(ROW::get)).hasToString("11");
        assertThat(Script.compile(longest, COLUMNS).evaluate(ROW::get)).isEqualTo(3L);
        assertThat(Script.compile("! ".repeat(998) + "true", COLUMNS).evaluate(ROW::get))
                .isEqualTo(true);
        assertThatThrownBy(() -> Script.compile("(" + deepest + ")", COLUMNS)).hasMessageContaining("16 deep");
        assertThatThrownBy(() -> Script.compile("1" + " + 1".repeat(500), COLUMNS))
                .hasMessageContaining("1000 parts");
        assertThatThrownBy(() -> Script.compile("'" + "\\n".repeat(100_000) + "'", COLUMNS))
                .hasMessageContaining("10000 characters");
    }

    @Test
    void oneScriptServesRowsOfChangingTypes() {
        Script script = Script.compile("name.trim() + name", COLUMNS);

        assertThat(Stream.of(" a", 1L, null, 2.5, "b").map(value -> script.evaluate(unused -> value)))
                .containsExactly("a a", "11", null, "2.52.5", "bb");
    }

    @Test
    void aColumnsRuleSeesTheWholeChangeAndMayDropIt() {
        Script.Images images = new Script.Images(at -> 5L, at -> 2L, at -> 5L, "UPDATE");
        Script delta = Script.compileForChange("dml + (new.count - OLD.`Order ``No```.abs())", COLUMNS);
        Script dropping = Script.compileForChange("count > 4 ? drop() : count", COLUMNS);

        assertThat(delta.evaluateChange(images)).isEqualTo("UPDATE3");
        assertThat(delta.readsChange()).isTrue();
        assertThat(dropping.evaluateChange(images)).isSameAs(Script.DROPPED);
        assertThat(dropping.readsChange()).isFalse();
    }

    @Test
    void realColumnsWinOverTheNamesOfAChange() {
        List<Column> columns = Stream.of("old", "dml")
                .map(name -> Column.of(name, TextType.UNLIMITED, true))
                .toList();

        assertThat(Script.compile("old.upper() + dml + old", columns).evaluate(List.of("a", "b")::get))
                .isEqualTo("Aba");
    }

    private static void column(String name, ColumnType type, Object value) {
        COLUMNS.add(Column.of(name, type, true));
        ROW.add(value);
    }
}
