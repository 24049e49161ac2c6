package io.rowcast.store.scratch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchTest {
    private static final long PAST_THE_HEAP = 3_000_000;

    @TempDir
    Path folder;

    @Test
    void arrayKeepsItsValuesPastTheHeapAndLeavesNoFile() {
        try (LongArray array = new LongArray(new Scratch(folder))) {
            LongStream.range(0, PAST_THE_HEAP / 2).forEach(half -> array.set(2 * half, ~half));

            assertThat(LongStream.range(0, PAST_THE_HEAP).filter(at -> array.get(at) != (at % 2 == 0 ? ~(at / 2) : 0)))
                    .isEmpty();
            assertThat(array.get(Long.MAX_VALUE)).isZero();
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void arrayThatCannotMakeItsFileNamesTheFolder() {
        try (LongArray array = new LongArray(new Scratch(folder.resolve("missing")))) {
            array.set(0, 1);

            assertThatThrownBy(() -> array.set(PAST_THE_HEAP, 1)).hasMessageContaining("missing");
        }
    }

    @Test
    void mapKeepsItsPairsPastTheHeap() {
        long pairs = PAST_THE_HEAP / 6;
        try (LongMap map = new LongMap(new Scratch(folder))) {
            LongStream.rangeClosed(1, pairs).forEach(number -> map.put(number / 2, number % 2, number));
            LongStream.rangeClosed(1, pairs).forEach(number -> map.add(number / 2, number % 2, 7));

            assertThat(LongStream.rangeClosed(1, pairs).filter(number -> map.get(number / 2, number % 2) != number + 7))
                    .isEmpty();
            assertThat(map.get(1, 2)).isZero();
        }
    }

    @Test
    void spoolGivesEntriesBackInOrderAndByAddressPastItsBuffer() {
        Random random = new Random(1);
        List<List<Row>> appended = new ArrayList<>();
        List<Long> addresses = new ArrayList<>();
        try (Spool spool = new Spool(new Scratch(folder))) {
            for (int tag = 0; tag < 3000; tag++) {
                Row row = Row.of(tag + "x".repeat(tag == 1500 ? 1_500_000 : random.nextInt(3000)));
                appended.add(List.of(row, Row.of("second")).subList(0, tag == 1500 ? 2 : random.nextInt(3)));
                addresses.add(spool.append(tag, appended.get(tag)));

                int earlier = random.nextInt(tag + 1);
                Spool.Entry entry = spool.read(addresses.get(earlier));
                assertThat(entry.tag()).isEqualTo(earlier);
                assertThat(entry.rows()).isEqualTo(appended.get(earlier));
            }
            List<List<Row>> read = new ArrayList<>();
            spool.forEach(entry -> read.add(entry.rows()));

            assertThat(read).isEqualTo(appended);
        }
    }
}
