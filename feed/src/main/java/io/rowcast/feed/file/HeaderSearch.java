package io.rowcast.feed.file;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Words;
import java.io.CharArrayReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the header, and with it the delimiter. Counting delimiters line by line is misled by titles and by values, so
 * the header is the first line that some delimiter splits into cells among which is every name of the key. A line that
 * is that name and no more may be a title, and counts only if no other does.
 */
final class HeaderSearch {
    private static final int MOST_LINES = 100;
    /** The first also serves a file of one column. */
    private static final List<Character> DELIMITERS = List.of(',', '|', ';', '\t');

    private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");
    private static final Pattern EXCEL_HINT =
            Pattern.compile("\"?sep=([\\p{Punct}\t&&[^\"]])", Pattern.CASE_INSENSITIVE);
    private static final Pattern NOTHING = Pattern.compile("[\\s\\h\\x1A,|;\"]*+");

    private final FeedFile file;
    private final FeedText text;
    private final String beginning;
    private final char[] characters;
    private final List<Integer> lineStarts = new ArrayList<>();

    HeaderSearch(FeedFile file, FeedText text) {
        this.file = file;
        this.text = text;
        beginning = text.beginning();
        characters = beginning.toCharArray();
        lineStarts.add(0);
        for (Matcher end = LINE_END.matcher(beginning); lineStarts.size() < MOST_LINES && end.find(); ) {
            lineStarts.add(end.end());
        }
    }

    /** Leaves the text at the header's start. An empty file has a header of no cells. */
    Header find() {
        if (text.isAllBeginning() && NOTHING.matcher(beginning).matches()) {
            file.allowNoRows(1, "is the end of the file, which is empty");
            text.startAt(beginning.length());
            return new Header(1, file.format().delimiter().orElse('|'), List.of());
        }
        Header header = likeliest();
        List<String> absent = Header.absent(file.key(), header.cells());
        if (!absent.isEmpty()) {
            throw notFound(header, absent);
        }
        int start = lineStarts.get((int) header.line() - 1);
        text.requireGoodBytes(text.decode(beginning.substring(0, start)), 1);
        requireSound(header);
        text.startAt(start);
        return header;
    }

    /** The header, or else the line that has the most of the key's names. */
    private Header likeliest() {
        Matcher hint = EXCEL_HINT.matcher(beginning);
        List<Character> delimiters = file.format()
                .delimiter()
                .or(() -> hint.lookingAt() ? Optional.of(hint.group(1).charAt(0)) : Optional.empty())
                .map(List::of)
                .orElse(DELIMITERS);
        Header best = new Header(1, delimiters.get(0), List.of());
        int fewestAbsent = file.key().size();
        for (int line = 1;
                line <= lineStarts.size() && (fewestAbsent > 0 || best.named().size() < 2);
                line++) {
            for (char delimiter : delimiters) {
                Header next = split(line, delimiter);
                int absent = Header.absent(file.key(), next.cells()).size();
                if (absent < fewestAbsent
                        || (absent == 0 && next.named().size() > best.named().size())) {
                    best = next;
                    fewestAbsent = absent;
                }
            }
        }
        return best;
    }

    /** Has no cells if the line cannot be read with this delimiter. */
    private Header split(int line, char delimiter) {
        int start = lineStarts.get(line - 1);
        try {
            CharArrayReader rest = new CharArrayReader(characters, start, characters.length - start);
            Iterator<CsvRecord> records = FeedText.parser(delimiter)
                    .build(CsvRecordHandler.of(handler -> handler.maxFields(FeedText.BEGINNING_CHARACTERS + 1)), rest)
                    .iterator();
            List<String> cells = records.hasNext() ? records.next().getFields() : List.of();
            if (cells.size() > FeedFile.MOST_COLUMNS) {
                throw file.wrong(
                        line, "has more than " + Words.count(FeedFile.MOST_COLUMNS, "field"), "export fewer columns");
            }
            boolean complete = rest.ready() || text.isAllBeginning();
            return new Header(
                    line, delimiter, complete ? cells.stream().map(text::decode).toList() : List.of());
        } catch (CsvParseException | IOException unfit) {
            return new Header(line, delimiter, List.of());
        }
    }

    /** What the lines do hold is not shown, since they may be rows. */
    private RowcastException notFound(Header nearest, List<String> absent) {
        // The wrong charset hides a header. UTF-16 shows as NULs.
        String searched = beginning.substring(0, lineStarts.get(lineStarts.size() - 1));
        text.requireGoodBytes(text.decode(searched), 1);
        if (searched.indexOf(0) >= 0) {
            return file.badBytes(1);
        }
        String names = String.join(", ", absent);
        if (absent.size() < file.key().size()) {
            return file.wrong(
                    nearest.line(), "is a header that lacks the key's " + names, "name the key as the header does");
        }
        return file.wrong(
                1,
                "is not a header with the key's " + names + ", nor is another within the first " + MOST_LINES
                        + " lines and " + Words.count(FeedText.BEGINNING_CHARACTERS, "byte"),
                "name the key as the header does, and see that the file has one; set `delimiter` (for `delta`,"
                        + " --delimiter) if it is not a pipe, comma, semicolon or tab");
    }

    private void requireSound(Header header) {
        Set<String> seen = new HashSet<>();
        for (String name : header.named()) {
            text.requireGoodBytes(name, header.line());
            if (!seen.add(Header.fold(name))) {
                throw file.wrong(
                        header.line(),
                        "names the column " + Header.strip(name) + " twice",
                        "give each column its own name");
            }
        }
        for (int line = (int) header.line() - 1; line > 0; line--) {
            Header above = split(line, header.delimiter());
            if (above.cells().size() != header.cells().size() || above.named().isEmpty()) {
                return;
            } else if (isRowOf(header, above)) {
                throw file.wrong(
                        line,
                        "looks like a row, but is above the header",
                        "put the header above all rows; if this is a title, leave an empty line below it");
            }
        }
    }

    /**
     * Sorting a file moves its header among the rows, and those above it would be lost as a title. A title as wide as
     * the header fills few of its cells, or has the spaces of prose.
     */
    private static boolean isRowOf(Header header, Header above) {
        int columns = header.named().size();
        if (columns == 1) {
            return above.named().stream().noneMatch(cell -> cell.contains(" "));
        }
        return above.named().size() >= Math.min(columns, Math.max(2, columns / 2) + 1)
                && (Spacing.of(header.named()) != Spacing.NONE
                        || above.cells().stream().noneMatch(cell -> cell.startsWith(" ")));
    }
}
