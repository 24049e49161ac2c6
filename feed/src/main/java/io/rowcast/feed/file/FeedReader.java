package io.rowcast.feed.file;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a feed file's rows, one at a time. Every field is text, and an empty one is empty text. It refuses whatever one
 * row can show to be wrong; repeated keys are found by {@link Delta}.
 */
public final class FeedReader implements AutoCloseable {
    private final FeedFile file;
    private final FeedText text;
    private final Header header;
    private final RowAssembly assembly;
    private final Iterator<Row> records;
    private final List<String> ownColumns;
    private final Set<String> foldedColumns;
    private final Row[] headerRows;

    private List<String> columns;
    private int @Nullable [] order;
    private long line;
    private boolean lacksLineEnd;

    FeedReader(FeedFile file, FeedText text, Header header) {
        this.file = file;
        this.text = text;
        this.header = header;
        assembly = new RowAssembly(file, text, header);
        records = FeedText.parser(header.delimiter()).build(assembly, text).iterator();
        ownColumns = header.named().stream().map(Header::strip).toList();
        foldedColumns = ownColumns.stream().map(Header::fold).collect(Collectors.toSet());
        headerRows = header.repetitions().toArray(Row[]::new);
        columns = ownColumns;
    }

    /** The names of a row's fields, with no spaces around them. A file with nothing in it has none. */
    public List<String> columns() {
        return columns;
    }

    /** The columns' names as the file has them, in its order. */
    public List<String> header() {
        return header.named();
    }

    public char delimiter() {
        return header.delimiter();
    }

    /** The positions of the key's fields in a row. */
    int[] key() {
        return Header.positions(file.key(), columns);
    }

    /**
     * Gives rows these columns, in this order. Fails unless they are the file's own, in any letter case.
     *
     * @param whose what a message calls the owner of these columns
     */
    public void arrange(List<String> wanted, String whose) {
        List<String> lacking = Header.absent(wanted, ownColumns);
        List<String> extra = Header.absent(ownColumns, wanted);
        if (!ownColumns.isEmpty() && !(lacking.isEmpty() && extra.isEmpty())) {
            StringJoiner how = new StringJoiner(", and ");
            if (!extra.isEmpty()) {
                how.add("adds " + String.join(", ", extra));
            }
            if (!lacking.isEmpty()) {
                how.add("lacks " + String.join(", ", lacking));
            }
            throw file.wrong(
                    header.line(),
                    "is a header with other columns than " + whose + ": it " + how,
                    "export the same columns each time");
        }
        int[] positions = Header.positions(wanted, ownColumns);
        order = IntStream.range(0, positions.length).allMatch(i -> positions[i] == i) ? null : positions;
        columns = List.copyOf(wanted);
    }

    /** The next row, or null after the last. */
    public @Nullable Row next() {
        for (Row row = parse(); row != null; row = parse()) {
            if (!isHeader(row)) {
                line = assembly.line();
                lacksLineEnd = text.hasEnded();
                return order == null ? row : row.project(order);
            }
        }
        if (line == 0) {
            file.allowNoRows(header.line(), "is a header with no rows below it");
        }
        return null;
    }

    private boolean isHeader(Row row) {
        boolean asLong = false;
        for (Row headerRow : headerRows) {
            if (row.equals(headerRow)) {
                return true;
            }
            asLong |= row.line().length == headerRow.line().length;
        }
        if (asLong && ownColumns.size() > 1 && namesEveryColumn(row.fields())) {
            throw file.wrong(
                    assembly.line(),
                    "looks like the header again, in another order or letter case",
                    "give files that are joined the same header; if this is a row, rename a column");
        }
        return false;
    }

    private boolean namesEveryColumn(Fields fields) {
        Set<String> named = new HashSet<>();
        for (int at = 0; at < fields.count(); at++) {
            String name =
                    Header.fold(Objects.requireNonNullElse(fields.text(at), "").replace("\uFEFF", ""));
            if (!foldedColumns.contains(name) || !named.add(name)) {
                return false;
            }
        }
        return true;
    }

    /** Where the row that was last given begins. */
    long line() {
        return line;
    }

    private @Nullable Row parse() {
        try {
            return records.hasNext() ? records.next() : null;
        } catch (UncheckedIOException failure) {
            throw file.unreadable(requireNonNull(failure.getCause()));
        } catch (CsvParseException failure) {
            throw explain(failure);
        }
    }

    /** The parser wraps whatever is thrown. Its own words are not shown, since they quote the row. */
    private RuntimeException explain(CsvParseException failure) {
        Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
        if (cause instanceof RowcastException known) {
            return known;
        } else if (!(cause instanceof CsvParseException)) {
            return failure;
        } else if (text.hasEnded()) {
            return file.wrong(
                    assembly.line(),
                    "opens a quote that is never closed",
                    "close it; if the file was cut short, export or copy it again");
        } else if (String.valueOf(cause.getMessage()).contains("buffer size")) {
            return assembly.fieldTooLong();
        }
        return file.wrong(
                assembly.line(),
                "has a field that begins with a quote, and goes on after the next one",
                "put quotes around the whole value, and double each quote in it");
    }

    /**
     * Many whole files lack their last line end, so that alone proves nothing. But a file that also ends with just the
     * beginning of the value that its last row had before was all but surely cut there.
     */
    void requireUncut(long changedLine, Row before, Row after) {
        if (lacksLineEnd && changedLine == line) {
            int last = Header.positions(ownColumns, columns)[ownColumns.size() - 1];
            String whole = requireNonNull(before.fields().text(last));
            String found = requireNonNull(after.fields().text(last));
            if (whole.length() > found.length() && whole.startsWith(found)) {
                throw file.wrong(
                        line,
                        "has no line end, and only the beginning of the " + columns.get(last)
                                + " that its row had before: the file looks cut short",
                        "export or copy it again; if it is whole, end its last line");
            }
        }
    }

    FeedFile file() {
        return file;
    }

    @Override
    public void close() {
        text.close();
    }
}
