package io.rowcast.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
    private static Samples of(IntStream values) {
        Samples samples = new Samples();
        values.forEach(samples::add);
        return samples;
    }

    @Test
    void medianIsTheMiddleOrTheMeanOfTheTwoMiddles() {
        assertThat(of(IntStream.of(9, 1, 2)).median()).isEqualTo(2);
        assertThat(of(IntStream.of(9, 1, 2, 4)).median()).isEqualTo(3);
    }

    @Test
    void percentileRoundsTowardsTheWorseValue() {
        assertThat(of(IntStream.rangeClosed(1, 600)).percentile(99)).isEqualTo(594);
        assertThat(of(IntStream.rangeClosed(1, 10)).percentile(99)).isEqualTo(10);
    }
}
