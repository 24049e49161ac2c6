package io.rowcast.core.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rowcast.core.type.DynamicType.Affinity;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnTypeTest {
    private static final ColumnType BOOLEAN = new BooleanType();
    private static final ColumnType SMALLINT = new IntegerType(16);
    private static final ColumnType BIGINT = new IntegerType(64);
    private static final ColumnType MONEY = new DecimalType(5, 2);
    private static final ColumnType REAL = new FloatType(32);
    private static final ColumnType DOUBLE = new FloatType(64);
    private static final ColumnType CHAR = new TextType(3, true);
    private static final ColumnType VARCHAR = new TextType(3, false);
    private static final ColumnType SECONDS = new TemporalType(TemporalType.Kind.TIMESTAMP, 0);

    static Stream<Arguments> accepted() {
        return Stream.of(
                arguments(BOOLEAN, "TRUE", "t"),
                arguments(BOOLEAN, new BigDecimal("0.00"), "f"),
                arguments(SMALLINT, -32768L, "-32768"),
                arguments(SMALLINT, new BigDecimal("12.00"), "12"),
                arguments(BIGINT, "9007199254740993", "9007199254740993"),
                arguments(BIGINT, 0x1p62, "4611686018427387904"),
                arguments(MONEY, 999.9, "999.90"),
                arguments(MONEY, 0L, "0.00"),
                arguments(MONEY, Double.NaN, "NaN"),
                arguments(new DecimalType(2, -3), 12000L, "12000"),
                arguments(new DecimalType(2, 4), new BigDecimal("0.0012"), "0.0012"),
                arguments(DecimalType.UNLIMITED, new BigDecimal("1e-30"), "0." + "0".repeat(29) + "1"),
                arguments(DecimalType.UNLIMITED, Double.NEGATIVE_INFINITY, "-Infinity"),
                arguments(DOUBLE, 0.1 + 0.2, "0.30000000000000004"),
                arguments(DOUBLE, Double.MIN_VALUE, "5e-324"),
                arguments(DOUBLE, 2e-323, "2e-323"),
                arguments(DOUBLE, 1e15, "1e+15"),
                arguments(DOUBLE, 2e22, "2e+22"),
                arguments(DOUBLE, -0.0, "-0"),
                arguments(DOUBLE, new BigDecimal("0.10"), "0.1"),
                arguments(REAL, 0.1, "0.1"),
                arguments(REAL, 1234567L, "1.234567e+06"),
                arguments(CHAR, "a", "a  "),
                arguments(VARCHAR, "😀😀 ", "😀😀 "),
                arguments(TextType.UNLIMITED, 1e21, "1000000000000000000000"),
                arguments(
                        TextType.UNLIMITED,
                        OffsetDateTime.parse("2024-01-15T12:00+05:30"),
                        "2024-01-15 06:30:00+00:00"),
                arguments(new BinaryType(), new byte[] {0, -1}, "\\x00ff"),
                arguments(TemporalType.DATE, "0100-01-01 BC", "0100-01-01 BC"),
                arguments(TemporalType.DATE, "1582-10-10 00:00:00", "1582-10-10"),
                arguments(TemporalType.DATE, "-infinity", "-infinity"),
                arguments(TemporalType.TIME, "24:00:00", "24:00:00"),
                arguments(TemporalType.TIME, "09:30", "09:30:00"),
                arguments(TemporalType.TIMESTAMP, "2024-03-31T02:30:00.000120", "2024-03-31 02:30:00.00012"),
                arguments(TemporalType.INSTANT, "2024-10-27 02:30:00+02", "2024-10-27 00:30:00+00"),
                arguments(dynamic(Affinity.NUMERIC), new BigDecimal("2.50"), "r2.5"),
                arguments(dynamic(Affinity.NUMERIC), 2.0, "i2"),
                arguments(dynamic(Affinity.NUMERIC), true, "i1"),
                arguments(dynamic(Affinity.NUMERIC), "abc", "tabc"),
                arguments(dynamic(Affinity.REAL), 2L, "r2.0"),
                arguments(dynamic(Affinity.TEXT), new BigDecimal("2.50"), "t2.50"),
                arguments(dynamic(Affinity.NONE), "007", "t007"));
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(BOOLEAN, 7L, "not true, false, 1 or 0"),
                arguments(SMALLINT, 32768L, "too large"),
                arguments(BIGINT, 2.5, "not a whole number"),
                arguments(BIGINT, "abc", "not a finite number"),
                arguments(MONEY, new BigDecimal("1.005"), "2 decimal places"),
                arguments(MONEY, 1000L, "3 whole digits"),
                arguments(MONEY, Double.POSITIVE_INFINITY, "not a finite number"),
                arguments(DOUBLE, 9007199254740993L, "more digits"),
                arguments(REAL, 0.1 + 0.2, "32-bit"),
                arguments(REAL, 1e-60, "32-bit"),
                arguments(VARCHAR, "abcd", "4 characters, where 3 fit"),
                arguments(TextType.UNLIMITED, "ab\0cd", "NUL"),
                arguments(TextType.UNLIMITED, new byte[] {1}, "binary data"),
                arguments(new BinaryType(), "a-b", "not binary data"),
                arguments(TemporalType.DATE, "0000-00-00", "not a date"),
                arguments(TemporalType.DATE, "2023-02-29", "not a date"),
                arguments(TemporalType.DATE, "2024-01-15 00:00:01", "not a date"),
                arguments(TemporalType.TIME, "infinity", "not a time of day"),
                arguments(SECONDS, "2024-01-15 12:00:00.5", "0 digits after the second"),
                arguments(TemporalType.INSTANT, "2024-01-15 12:00:00", "with a zone"),
                arguments(dynamic(Affinity.NUMERIC), "007", "differently written"),
                arguments(dynamic(Affinity.NUMERIC), new BigDecimal("1.00000000000000000001"), "more digits"),
                arguments(dynamic(Affinity.NONE), EdgeOfTime.AFTER_ALL, "an infinite date"));
    }

    @ParameterizedTest
    @MethodSource("accepted")
    void writesAValueThatFits(ColumnType type, Object value, String text) {
        assertThat(type.encode(value)).isEqualTo(text);
        assertThat(type.encode(type.decode(text))).isEqualTo(text);
    }

    @ParameterizedTest
    @MethodSource("refused")
    void refusesAValueThatDoesNotFitWithoutShowingIt(ColumnType type, Object value, String reason) {
        assertThatThrownBy(() -> type.encode(value))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining(value.toString());
    }

    @Test
    void paddingIsNoPartOfAValue() {
        assertThat(VARCHAR.convert(CHAR, "a  ")).isEqualTo("a");
    }

    @Test
    void takingATextUnchangedAgreesWithConvertingIt() {
        List<Object[]> samples = accepted().map(Arguments::get).toList();
        for (Object[] sample : samples) {
            ColumnType source = (ColumnType) sample[0];
            String text = (String) sample[2];
            samples.stream()
                    .map(other -> (ColumnType) other[0])
                    .filter(target -> target.takesUnchanged(source))
                    .forEach(target ->
                            assertThat(target.encode(source.decode(text))).isEqualTo(text));
        }
    }

    @Test
    void randomValuesComeBackFromTheirOwnTypeAndFromText() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            LocalDateTime time = LocalDateTime.ofEpochSecond(
                    random.nextLong(-200_000_000_000L, 400_000_000_000L),
                    random.nextInt(1_000_000) * 1000,
                    ZoneOffset.UTC);
            double real = Double.longBitsToDouble(random.nextLong());
            float narrow = Float.intBitsToFloat(random.nextInt());

            assertRoundTrip(BIGINT, random.nextLong());
            assertRoundTrip(DecimalType.UNLIMITED, new BigDecimal(new BigInteger(200, random), random.nextInt(80)));
            assertRoundTrip(DOUBLE, real);
            assertRoundTrip(TemporalType.DATE, time.toLocalDate());
            assertRoundTrip(TemporalType.TIME, time.toLocalTime());
            assertRoundTrip(TemporalType.TIMESTAMP, time);
            assertRoundTrip(TemporalType.INSTANT, time.atOffset(ZoneOffset.UTC));
            assertThat(Float.valueOf(REAL.encode((double) narrow))).isEqualTo(Float.valueOf(narrow));
        }
    }

    @Test
    void specialNumbersAndNegativeZeroComeBackFromText() {
        for (double special : new double[] {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0}) {
            assertRoundTrip(DOUBLE, special);
        }
        assertThatThrownBy(() -> dynamic(Affinity.REAL).encode(Double.NaN)).hasMessageContaining("store as NULL");
        assertThat(DecimalType.UNLIMITED.convert(TextType.UNLIMITED, "NaN")).isEqualTo("NaN");
    }

    private static void assertRoundTrip(ColumnType type, Object value) {
        String text = type.encode(value);
        assertThat(type.decode(text)).isEqualTo(value);
        assertThat(type.convert(TextType.UNLIMITED, TextType.UNLIMITED.convert(type, text)))
                .isEqualTo(text);
    }

    private static ColumnType dynamic(Affinity affinity) {
        return new DynamicType(affinity, TextType.UNLIMITED);
    }
}
