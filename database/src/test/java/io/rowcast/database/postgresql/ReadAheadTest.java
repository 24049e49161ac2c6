package io.rowcast.database.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Row;
import io.rowcast.core.role.RowReader;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadAheadTest {
    private static final String PADDING = "x".repeat(1000);

    private static final class Source implements RowReader.Scan {
        private final IntFunction<Row> rows;
        private int read;
        private int readWhenClosed = -1;

        Source(IntFunction<Row> rows) {
            this.rows = rows;
        }

        @Override
        public Row next() {
            return rows.apply(read++);
        }

        @Override
        public void close() {
            readWhenClosed = read;
        }
    }

    private static Row numbered(int number) {
        return Row.of(Integer.toString(number), PADDING);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 981, 982, 983, 50_000})
    void givesEveryRowOnceAndInOrder(int count) {
        Source source = new Source(number -> number < count ? numbered(number) : null);
        try (ReadAhead scan = new ReadAhead(source)) {
            for (int number = 0; number < count; number++) {
                assertThat(scan.next()).isEqualTo(numbered(number));
            }
            assertThat(scan.next()).isNull();
            assertThat(scan.next()).isNull();
        }
        assertThat(source.readWhenClosed).isEqualTo(count + 1);
    }

    @Test
    void aFailureIsNeverTakenForTheEnd() {
        IllegalStateException lost = new IllegalStateException("connection lost");
        try (ReadAhead scan = new ReadAhead(new Source(number -> {
            if (number == 5000) {
                throw lost;
            }
            return numbered(number);
        }))) {
            assertThatThrownBy(() -> {
                        for (int number = 0; number <= 5000; number++) {
                            assertThat(scan.next()).isEqualTo(numbered(number));
                        }
                    })
                    .isSameAs(lost);
            assertThatThrownBy(scan::next).isSameAs(lost);
        }
    }

    @Test
    void largeRowsAreReadOneAtATime() {
        Row large = Row.of("x".repeat(2 << 20));
        Source source = new Source(number -> large);
        try (ReadAhead scan = new ReadAhead(source)) {
            assertThat(scan.next()).isSameAs(large);
            assertThat(scan.next()).isSameAs(large);
        }
        assertThat(source.readWhenClosed).isEqualTo(2);
    }
}
