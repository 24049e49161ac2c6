package io.rowcast.database.jdbc;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.type.TextType;
import io.rowcast.database.RefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Notices a column that replaces the characters which its character set lacks, as some databases do without a word. JDBC does
 * not tell a column's character set, so each character beyond ASCII is read back the first time that a column gets it.
 */
final class ReadBack {
    private static final int ASCII = 128;
    private static final int MOST_SAMPLED_BYTES = 1 << 20;
    private static final String REPLACEMENTS = "?\u001A\u00BF\uFFFD";

    private final Connection connection;
    private final JdbcErrors errors;
    private final Destination destination;
    private final String table;
    private final List<Cell> cells;

    /** By position: the characters that the column has been seen to hold. */
    private final List<BitSet> held;

    /** A value with characters that its column has not been seen to hold. */
    private record Sample(Row key, int position, String text, BitSet characters) {}

    ReadBack(Connection connection, JdbcErrors errors, Destination destination, String table, List<Cell> cells) {
        this.connection = connection;
        this.errors = errors;
        this.destination = destination;
        this.table = table;
        this.cells = cells;
        this.held = cells.stream().map(cell -> new BitSet()).toList();
    }

    /** The values of one group of writes that must be read back. */
    final class Samples {
        private final List<Sample> samples = new ArrayList<>();
        private final List<BitSet> sampled =
                cells.stream().map(cell -> new BitSet()).toList();
        private long bytes;

        /** Takes a row that is written, and one whose key finds it afterwards. */
        void add(Row row, Row key) {
            Fields fields = row.fields();
            for (int at = 0; at < cells.size(); at++) {
                String text =
                        cells.get(at).column().type() instanceof TextType && fields.isSet(at) ? fields.text(at) : null;
                if (text != null) {
                    BitSet known = held.get(at);
                    BitSet taken = sampled.get(at);
                    BitSet fresh = new BitSet();
                    text.codePoints()
                            .filter(each -> each >= ASCII && !known.get(each) && !taken.get(each))
                            .forEach(fresh::set);
                    if (!fresh.isEmpty()) {
                        taken.or(fresh);
                        samples.add(new Sample(key, at, text, fresh));
                        bytes += (long) key.weight() + text.length() + fresh.size() / Byte.SIZE;
                    }
                }
            }
        }

        boolean isFull() {
            return bytes > MOST_SAMPLED_BYTES;
        }

        /** Call it once the rows are written. */
        void verify() throws SQLException {
            if (destination.isKeyed()) {
                for (Sample sample : samples) {
                    verifyByKey(sample);
                }
            } else {
                for (int at = 0; at < cells.size(); at++) {
                    verifyByScan(at, sampled.get(at));
                }
            }
            samples.clear();
            sampled.forEach(BitSet::clear);
            bytes = 0;
        }
    }

    /** A trigger of the target's may write another value, which proves nothing. */
    private void verifyByKey(Sample sample) throws SQLException {
        Cell cell = cells.get(sample.position());
        Clause from = Clause.of(table).and(Clause.where(cells, sample.key(), IntStream.of(destination.identity())));
        try (TableScan scan = new TableScan(connection, errors, List.of(cell), from)) {
            Row row = scan.next();
            if (row == null && IntStream.of(destination.identity()).anyMatch(at -> at == sample.position())) {
                throw replaced(cell);
            }
            String stored = row == null ? null : row.fields().text(0);
            if (stored != null) {
                tickOff(sample.position(), stored, sample.characters());
                if (!sample.characters().isEmpty() && looksReplaced(sample.text(), stored)) {
                    throw replaced(cell);
                }
            }
        }
    }

    private static boolean looksReplaced(String given, String stored) {
        return replacements(stored) > replacements(given)
                || (stored.length() == given.length()
                        && IntStream.range(0, given.length())
                                .allMatch(at -> given.charAt(at) >= ASCII || given.charAt(at) == stored.charAt(at)));
    }

    private static long replacements(String text) {
        return text.chars().filter(each -> REPLACEMENTS.indexOf(each) >= 0).count();
    }

    private void verifyByScan(int position, BitSet wanted) throws SQLException {
        if (wanted.isEmpty()) {
            return;
        }
        try (TableScan scan = new TableScan(connection, errors, List.of(cells.get(position)), Clause.of(table))) {
            while (!wanted.isEmpty()) {
                Row row = scan.next();
                if (row == null) {
                    throw replaced(cells.get(position));
                }
                String stored = row.fields().text(0);
                if (stored != null) {
                    tickOff(position, stored, wanted);
                }
            }
        }
    }

    /** A trigger may also change the letter case. */
    private void tickOff(int position, String stored, BitSet wanted) {
        stored.codePoints().filter(each -> each >= ASCII).forEach(each -> {
            held.get(position).set(each);
            wanted.clear(each);
            wanted.clear(Character.toLowerCase(each));
            wanted.clear(Character.toUpperCase(each));
        });
    }

    private static RefusedException replaced(Cell cell) {
        return cell.refused("a character that its character set lacks, and that the database replaces");
    }
}
