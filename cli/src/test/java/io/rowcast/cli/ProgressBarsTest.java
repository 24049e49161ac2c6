package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressBarsTest {
    private static final StreamId STREAM = new StreamId("orders", "shop", "mirror");
    private static final TableName TABLE = TableName.of("customer");

    private final StringWriter shown = new StringWriter();
    private Duration now = Duration.ZERO;

    private ProgressBars begin(boolean interactive, long estimate) {
        ProgressBars bars = new ProgressBars(new PrintWriter(shown), interactive, () -> now.toNanos());
        bars.begin(STREAM, estimate);
        return bars;
    }

    private void advance(ProgressBars bars, int seconds, long rows) {
        now = now.plusSeconds(seconds);
        bars.advance(STREAM, TABLE, rows);
    }

    @Test
    void logGetsPlainLinesWithRateAndTimeLeft() {
        ProgressBars bars = begin(false, 10_000);
        advance(bars, 2, 2_500);
        advance(bars, 1, 6_500);
        bars.end(STREAM, true);

        assertThat(shown.toString().lines())
                .containsExactly(
                        "orders (shop -> mirror) [##--------] 25%, 6.0 s left, 1,250 rows/s, 2,500 rows, at customer",
                        "orders (shop -> mirror) [##########] 100%, loaded in 3.0 s, 3,000 rows/s, 9,000 rows");
    }

    @Test
    void longLoadSettlesAtTwoLinesAMinute() {
        ProgressBars bars = begin(false, 10_000);
        advance(bars, 600, 1);
        for (int second = 0; second < 300; second++) {
            advance(bars, 1, 1);
        }

        assertThat(shown.toString()).hasLineCount(11);
    }

    @Test
    void estimateThatProvesTooLowPromisesNoEnd() {
        advance(begin(false, 0), 2, 50);

        assertThat(shown.toString()).contains("[#########-] 99%, time left unknown");
    }

    @Test
    void terminalShowsTimeLeftAndRateWithinEightyColumns() {
        advance(begin(true, 100_000_000), 100, 15_000_000);

        String visible = shown.toString().replaceAll("\r|\u001b\\[[?0-9]*[a-zA-Z]", "");
        assertThat(visible).doesNotContain("\n");
        assertThat(visible.substring(0, 79)).contains("9 min 26 s left", "150,000 rows/s");
    }

    @Test
    void interruptedLoadLeavesAClearLineAndBeginsAgainFromNothing() {
        ProgressBars bars = begin(true, 100);
        advance(bars, 1, 50);
        bars.end(STREAM, false);
        assertThat(shown.toString()).endsWith(ProgressBars.CLEAR_LINE).doesNotContain("loaded");

        bars.begin(STREAM, 100);
        advance(bars, 1, 10);
        assertThat(shown.toString()).contains("10%, 9.0 s left, 10 rows/s, 10 rows");
    }
}
