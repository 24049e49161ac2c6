package io.rowcast.database.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.fuzz.Samples;
import io.rowcast.fuzz.Target;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A binlog without checksums, sorted into transactions. The input is each event's type, its body's length, and its body. No
 * event may be committed twice, and no rows without their table map.
 */
public final class EventsTarget implements Target {
    private static final byte[] BEGIN = event(162, "0100000000000000 00000000 00");
    private static final byte[] MAP = event(19, "070000000000 0100 016400 017400 01 03 00 00");
    private static final byte[] ROWS = event(23, "070000000000 0100 01 01 00 01000000");
    private static final byte[] COMMIT = event(16, "0100000000000000");

    private static final BinlogPlace START = new BinlogPlace("bin.000001", 4);

    @Override
    public List<byte[]> seeds() {
        return List.of(
                input(event(15, "0400 00 00000000"), BEGIN, MAP, ROWS, COMMIT),
                input(BEGIN, MAP, ROWS, statement("SAVEPOINT `a`"), MAP, ROWS, statement("ROLLBACK TO `a`"), COMMIT),
                input(
                        statement("XA START X'61',X'',1"),
                        MAP,
                        ROWS,
                        statement("XA END X'61',X'',1"),
                        event(38, "00"),
                        statement("XA COMMIT X'61',X'',1")),
                input(statement("BEGIN"), MAP, ROWS, statement("ROLLBACK"), statement("ALTER TABLE t ADD é int")),
                input(
                        event(165, "00000000 00000000 01 0000 0000 6400 89 01 fb0f00"),
                        event(3, ""),
                        rotation("bin.000002")));
    }

    private static byte[] input(byte[]... events) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        List.of(events).forEach(all::writeBytes);
        return all.toByteArray();
    }

    public static byte[] event(int type, String body) {
        return event(type, Samples.hex(body));
    }

    private static byte[] event(int type, byte[] body) {
        return Samples.choosing(type, Samples.choosing(body.length, body));
    }

    private static byte[] statement(String sql) {
        return event(2, StatementTarget.body(0, sql));
    }

    public static byte[] rotation(String file) {
        return event(4, input(Samples.hex("0400000000000000"), file.getBytes(UTF_8)));
    }

    @Override
    public void read(byte[] input) {
        BinlogReader reader =
                new BinlogReader("link d", new Sent(events(input).iterator()), BinlogCheckpoint.at(START), () -> true);
        try (Transactions transactions =
                new Transactions("link d", reader, StatementTarget.SCOPE, () -> new Tape(new ArrayList<>()))) {
            transactions.readTo(new BinlogPlace("bin.999999", 4), new Judge(new HashSet<>()));
        } catch (End allRead) {
            // A server would now wait for more.
        }
    }

    private static List<byte[]> events(byte[] input) {
        List<byte[]> events = new ArrayList<>();
        long offset = START.offset();
        for (Bytes rest = new Bytes(input); rest.remaining() >= 2; ) {
            int type = rest.next();
            int length = rest.next();
            byte[] body = rest.take(Math.min(length, rest.remaining())).toArray();
            byte[] event =
                    BinlogTarget.event(type, BinlogTarget.HEADER_BYTES, body).bytes();
            offset += event.length;
            ByteBuffer.wrap(event).order(ByteOrder.LITTLE_ENDIAN).putInt(13, (int) offset);
            events.add(event);
        }
        return events;
    }

    private static final class End extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private record Sent(Iterator<byte[]> events) implements BinlogAccess.Events {
        @Override
        public byte[] next() {
            if (!events.hasNext()) {
                throw new End();
            }
            return events.next();
        }

        @Override
        public void close() {}
    }

    private record Tape(List<byte[]> events) implements BinlogAccess.Tape {
        @Override
        public void append(byte[] event) {
            events.add(event);
        }

        @Override
        public long end() {
            return events.size();
        }

        @Override
        public void forEach(long from, long to, Consumer<byte[]> receiver) {
            events.subList((int) from, (int) to).forEach(receiver);
        }

        @Override
        public void close() {}
    }

    private record Judge(Set<Long> ends) implements Transactions.Receiver {
        @Override
        public boolean watches(String table) {
            return table.equals("t");
        }

        @Override
        public void committed(Transactions.Transaction transaction, BinlogPlace end) {
            Set<Long> mapped = new HashSet<>();
            transaction.forEach(event -> {
                assertThat(ends.add(event.endOffset())).as("committed once").isTrue();
                switch (event.kind()) {
                    case STATEMENT -> StatementTarget.effects(new LoggedStatement(event, StatementTarget.SCOPE));
                    case TABLE_MAP -> mapped.add(event.tableId());
                    default -> assertThat(mapped).contains(event.tableId());
                }
            });
        }
    }
}
