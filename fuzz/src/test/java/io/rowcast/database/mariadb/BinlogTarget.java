package io.rowcast.database.mariadb;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Column;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.fuzz.Samples;
import io.rowcast.fuzz.Target;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A table map and a row event, without their headers. The input is the event's type, the map's length, and the two. */
public final class BinlogTarget implements Target {
    static final int HEADER_BYTES = 19;

    private static final int TABLE_MAP = 19;
    private static final int TABLE_ID_BYTES = 6;

    private static final List<Column> COLUMNS = Stream.of(
                    "int(11)",
                    "varchar(20) COLLATE utf8mb4_bin",
                    "decimal(6,2)",
                    "datetime(6)",
                    "enum('a','b') COLLATE utf8mb4_bin",
                    "blob",
                    "timestamp(3)",
                    "double")
            .map(type ->
                    new Column(type.substring(0, 3), Declared.of(type).type(), type, true, Column.Origin.PLAIN, null))
            .toList();

    private static final String MAP = "0100 016400 017400 08 030ff612fefc1105 0a 5000 0602 06 f701 02 03 08 ff";
    private static final String ROW =
            "00 01000000 0161 800c32 99b2bb7efb01e240 02 0100ff 65e1197f04ce 000000000000f83f";

    @Override
    public List<byte[]> seeds() {
        return List.of(
                input(23, "0100 08 ff" + ROW),
                input(31, "0100 0200 08 ff ff" + ROW + "ff"),
                input(166, "0100 08 ff 89 01 fb0f00"));
    }

    public static byte[] input(int type, String rows) {
        return Samples.choosing(type, Samples.choosing(Samples.hex(MAP).length, Samples.hex(MAP + rows)));
    }

    @Override
    public void read(byte[] input) {
        byte[] events = Samples.rest(Samples.rest(input));
        int split = Math.min(Samples.choice(Samples.rest(input), 256), events.length);
        TableMap map = TableMap.of(event(TABLE_MAP, Arrays.copyOf(events, split)));
        if (map.types().stream().anyMatch(type -> type.code() == StoredType.JSON)) {
            // Its doubles are printed by the server, so it has a target of its own.
            return;
        }
        BinlogEvent rows = event(Samples.choice(input, 256), Arrays.copyOfRange(events, split, events.length));
        new RowDecoder(map, layout(List.of()), COLUMNS, StatementTarget.SCOPE.text())
                .read(rows).stream()
                        .flatMap(step -> Stream.of(step.before(), step.after()))
                        .filter(Objects::nonNull)
                        .forEach(row -> assertThat(Samples.texts(row)).hasSameSizeAs(COLUMNS));
    }

    static Layout layout(List<String> needed) {
        return new Layout(
                COLUMNS.stream()
                        .map(column ->
                                new BinlogMark.Definition(column.name(), column.declared(), true, column.origin()))
                        .toList(),
                new Table(TableName.of("t"), "mariadb", COLUMNS, List.of(), List.of(), List.of()),
                needed);
    }

    private static BinlogEvent event(int type, byte[] body) {
        return event(type, HEADER_BYTES + TABLE_ID_BYTES, body);
    }

    static BinlogEvent event(int type, int start, byte[] body) {
        return new BinlogEvent(ByteBuffer.allocate(start + body.length)
                .put(4, (byte) type)
                .put(start, body)
                .array());
    }

    /** The table that it concerns is broken, with this as the reason. */
    @Override
    public boolean isRefusal(Exception failure) {
        return failure instanceof Untrusted || failure instanceof RowcastException;
    }
}
