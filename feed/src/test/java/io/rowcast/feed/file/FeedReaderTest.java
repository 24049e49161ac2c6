package io.rowcast.feed.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeedReaderTest {
    @TempDir
    Path folder;

    private FeedFile feed(String content) {
        return new Feeds(folder).file("feed.txt", content, "id");
    }

    private FeedFile feed(byte[] content, FeedFormat format) {
        return new Feeds(folder).file("feed.txt", content, format, "id");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id|name|code\n007|Zoë|NA\n8|NULL|\n",
                "id,name,code\n007,Zoë,NA\n8,NULL,",
                "id;name;code\r007;Zoë;NA\r8;NULL;\r",
                "id\tname\tcode\n007\tZoë\tNA\n\t\t\n8\tNULL\t\n",
                "\uFEFF\"id\",\"name\",\"code\"\r\n\"007\",\"Zoë\",\"NA\"\r\n\"8\",\"NULL\",\"\"\r\n",
                " Code |NAME\u00A0| Id\nNA|Zoë|007\n|NULL|8\n",
                "\n\nid,name,code\r\r\n,,\n007,Zoë,NA\n  \n,,,,\n8,NULL,\n\n\u001A",
                "People, by id; \"all\n\nid|name|code\n007|Zoë|NA\n8|NULL|\n",
                "Export of people, May 1, 2024\nid,name,code\n007,Zoë,NA\n8,NULL,\n",
                "ID,,\nid,name,code\n007,Zoë,NA\n8,NULL,\n",
                "\uFEFFsep=;\r\nid;name;code\r\n007;Zoë;NA\r\n8;NULL;\r\n",
                "sep=^\nid^name^code\n007^Zoë^NA\n8^NULL^\n",
                ",id,name,code,,\n,007,Zoë,NA,,\n,8,NULL,,,\n",
                "id, name, code\n007, Zoë, NA\n8, NULL, \n",
                "id, name, code\n007,Zoë,NA\n8,NULL,\n",
                "id, code, name\n007, NA, Zoë\nid, code, name\n8,, NULL\n",
                "id | name | code\n007 | Zoë | NA\n8 | NULL |\n",
                " id | name | code\n----|------|-----\n007 | Zoë  | NA\n  8 | NULL |\n",
                "id,name,code\n--,----,-\n007,Zoë,NA\n8,NULL,\n",
                "\uFEFFid,name,code\n007,Zoë,NA\n\uFEFFid,name,code\n8,NULL,\n",
                "\uFEFF\"id\",name,code\n007,Zoë,NA\n\uFEFF\"id\",name,code\n8,NULL,\n",
                "id|name|code|\n007|Zoë|NA\n8|NULL|\n",
                "id|name|code\n007|Zoë|NA\nid|name|code\n8|NULL|\n"
            })
    void readsAFileAsPeopleSaveIt(String content) {
        try (FeedReader reader = feed(content).open()) {
            reader.arrange(List.of("id", "name", "code"), "the test");

            assertThat(Feeds.rows(reader)).containsExactly(List.of("007", "Zoë", "NA"), List.of("8", "NULL", ""));
            assertThat(reader.key()).containsExactly(0);
        }
    }

    @Test
    void spacingDoesNotDependOnWhichRowComesFirst() {
        assertThat(Feeds.rows(feed("id, a, b\n1,,\n2, x,\n3, p, q\n")))
                .containsExactly(List.of("1", "", ""), List.of("2", "x", ""), List.of("3", "p", "q"));
        assertThat(Feeds.rows(feed("id, a\n1,\n2,x\n3, y\n")))
                .containsExactly(List.of("1", ""), List.of("2", "x"), List.of("3", " y"));
    }

    @Test
    void aNarrowFileMayHaveATitleToo() {
        assertThat(Feeds.rows(feed("All people\nid\n1\n"))).containsExactly(List.of("1"));
        assertThat(Feeds.rows(feed("People\n\nid\n1\n"))).containsExactly(List.of("1"));
        assertThat(Feeds.rows(feed("People,\nid,v\n1,a\n"))).containsExactly(List.of("1", "a"));
        assertThat(Feeds.rows(feed("Date,today\n,\nid,v\n1,a\n"))).containsExactly(List.of("1", "a"));
    }

    @Test
    void dashesAreValuesUnlessTheyUnderlineTheHeader() {
        assertThat(Feeds.rows(feed("id,a\n-,-\n--,--\n"))).containsExactly(List.of("-", "-"), List.of("--", "--"));
    }

    @Test
    void keepsValuesAsTypedAndTellsTheirLines() {
        try (FeedReader reader =
                feed("Title\n Id |v\n1|5\" \"disk\"\n2|\"a|\"\"b\"\"\r\nc\"\n\n3| \\N\t🀀 \n4|\"a\rb\"\n5|\\N\n")
                        .open()) {
            List<String> found = new ArrayList<>();
            for (Row row = reader.next(); row != null; row = reader.next()) {
                found.add(reader.line() + ":" + row.fields().text(1));
            }

            assertThat(found).containsExactly("3:5\" \"disk\"", "4:a|\"b\"\r\nc", "7: \\N\t🀀 ", "8:a\rb", "10:\\N");
            assertThat(reader.header()).containsExactly(" Id ", "v");
            assertThat(reader.columns()).containsExactly("Id", "v");
            assertThat(reader.delimiter()).isEqualTo('|');
        }
    }

    static Stream<Arguments> badFiles() {
        return Stream.of(
                arguments("", 1, "is empty"),
                arguments("\uFEFF\r\n,,\r\n", 1, "is empty"),
                arguments("Title\nid,v\n,\n", 2, "no rows"),
                arguments("1,secret\n2,secret\n", 1, "not a header with the key's id"),
                arguments("\n".repeat(100) + "id,v\n1,secret\n", 1, "first 100 lines"),
                arguments("id,v, V\n1,secret,b\n", 1, "column V twice"),
                arguments("1,secret,b\nid,v,w\n2,a,b\n", 1, "above the header"),
                arguments("1,secret\nid,v\nx,a\n", 1, "above the header"),
                arguments("secret\nid\nx\n", 1, "above the header"),
                arguments("1,secret,b\n2,,\nid,v,w\nx,a,b\n", 1, "above the header"),
                arguments("1, secret, b\nid, v, w\nx, a, b\n", 1, "above the header"),
                arguments("id,v,w\n1,a,b\nid,w,v\n2,secret,a\n", 3, "the header again"),
                arguments("id,v\n1,a\n\uFEFFID,V\n2,secret\n", 3, "the header again"),
                arguments("id,v\n1,a\nsecret\n3,c\n", 3, "1 field, where the header has 2"),
                arguments("id,v\n1,secret,\n", 2, "3 fields, where the header has 2"),
                arguments("id|v|w|\n1|a|b|\n2|secret|\n", 3, "3 fields, where the header has 4"),
                arguments("id,v,w\n1,a,b\n2,secret", 3, "cut short"),
                arguments("id,v\n1,a\n2,secret\0\0\0", 3, "NULs and no line end"),
                arguments("id | v\n1 |  \"secret\"\n", 2, "between a separator and a quote"),
                arguments("id,v\n1,a\n2,\"secret\n3,c\n", 3, "never closed"),
                arguments("id|v\n1|\"secret\" b\n", 2, "begins with a quote"),
                arguments("id,v\n1,a\n ,secret\n", 3, "no value for the key's id"),
                arguments("id,v,\n1,a,secret\n", 2, "column 3, which has no name"),
                arguments("id," + "x".repeat(1 << 20) + "\n1,a\n", 1, "262,144 bytes"),
                arguments("id" + ",a".repeat(600_000) + "\n", 1, "more than 4,096 fields"),
                arguments("id" + ",".repeat(4096) + "\n", 1, "more than 4,096 fields"),
                arguments("id,v\n1" + ",".repeat(4096) + "\n", 2, "more than 4,096 fields"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("badFiles")
    void refusesABadFileByItsLine(String content, int line, String words) {
        assertRefused(feed(content), line, words);
    }

    @Test
    void refusesWhatIsPastALimitOfSize() {
        String largest = "x".repeat(FeedFile.MOST_FIELD_BYTES);

        assertThat(Feeds.rows(feed("id,v\n1," + largest + "\n")).get(0).get(1)).hasSameSizeAs(largest);
        assertRefused(feed("id,v\n1,x" + largest + "\n"), 2, "field of more than 4,194,304 bytes");
        assertRefused(feed("id,v\n1,a\n2,\"" + largest.repeat(3)), 3, "field of more than 4,194,304 bytes");
        assertRefused(feed("id,v,w\n1," + largest + "," + largest + "\n"), 2, "row of more than 8,388,608 bytes");
    }

    @Test
    void readsTheCharsetThatIsSetAndGuessesNone() {
        String content = "id,é\n1,\"a\nZoë\"\n";
        FeedFormat latin = new FeedFormat(Optional.empty(), ISO_8859_1);
        FeedFormat ascii = new FeedFormat(
                Optional.empty(), FeedFormat.charsetNamed("ascii").orElseThrow());
        byte[] plainHeader = content.replace('é', 'e').getBytes(ISO_8859_1);

        assertThat(Feeds.rows(feed(content.getBytes(ISO_8859_1), latin))).containsExactly(List.of("1", "a\nZoë"));
        assertThat(Feeds.rows(feed(content.getBytes(UTF_16), new FeedFormat(Optional.empty(), UTF_16))))
                .containsExactly(List.of("1", "a\nZoë"));
        assertRefused(feed(content.getBytes(ISO_8859_1), FeedFormat.USUAL), 1, "not UTF-8. Fix: set `charset`");
        assertRefused(feed(content.getBytes(UTF_16), FeedFormat.USUAL), 1, "not UTF-8");
        assertRefused(feed(plainHeader, FeedFormat.USUAL), 3, "not UTF-8");
        assertRefused(feed(plainHeader, ascii), 3, "not US-ASCII");
        assertRefused(feed(Arrays.copyOf("id,v\n1,ë".getBytes(UTF_8), 8), FeedFormat.USUAL), 2, "cut short");
    }

    @Test
    void findsAnOddByteAtAnyPlaceInALine() {
        for (int place = 0; place < 20; place++) {
            String before = "x".repeat(place);
            String after = "y".repeat(19 - place);
            for (String odd : List.of("\\", "\t", "\b", "\0", "é", "€", "🀀")) {
                try (FeedReader reader = feed("id,v\n1," + before + odd + after).open()) {
                    assertThat(reader.next()).isEqualTo(Row.of("1", before + odd + after));
                }
            }
            assertRefused(
                    feed(("id,v\n1," + before + "Ã" + after).getBytes(ISO_8859_1), FeedFormat.USUAL), 2, "not UTF-8");
        }
    }

    private static void assertRefused(FeedFile file, int line, String words) {
        assertThatThrownBy(() -> Feeds.rows(file))
                .isInstanceOfSatisfying(
                        RowcastException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(RowcastException.Kind.SETUP))
                .hasMessageStartingWith("line " + line + " of feed.txt ")
                .hasMessageContaining(words)
                .hasMessageNotContaining("secret");
    }
}
