package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Rowcast;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeltaCommandTest {
    @TempDir
    Path folder;

    private Outcome delta(String old, String fresh, String key, String... options) throws IOException {
        Files.writeString(folder.resolve("old.txt"), old);
        Files.writeString(folder.resolve("new.txt"), fresh);
        return run(key, "store.txt", "delete.txt", options);
    }

    private Outcome run(String key, String store, String delete, String... options) {
        Stream<String> usual = Stream.of(
                "delta",
                path("old.txt"),
                path("new.txt"),
                "--key",
                key,
                "--store-file",
                path(store),
                "--delete-file",
                path(delete));
        return new Rowcast(Product.PROGRAM, folder, "none")
                .bare(Stream.concat(usual, Stream.of(options)).toArray(String[]::new));
    }

    private String path(String name) {
        return folder.resolve(name).toString();
    }

    private void assertWritten(String store, String delete) throws IOException {
        assertThat(Files.readString(folder.resolve("store.txt"))).isEqualTo(store);
        assertThat(Files.readString(folder.resolve("delete.txt"))).isEqualTo(delete);
    }

    private void assertNothingWritten() {
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("old.txt", "new.txt");
    }

    private static String rows(int count) {
        return IntStream.range(0, count).mapToObj(id -> id + ",a\n").collect(joining("", "id,v\n", ""));
    }

    @Test
    void storesWhatIsAddedOrChangedAndDeletesOnlyWhatIsGone() throws IOException {
        Outcome outcome = delta("""
                EXTERNAL_PERSON_KEY|USER_ID|ROLE
                20|u20|Student
                200|u200|Student
                2001|u2001|Staff
                007|u7|NA
                """, """
                EXTERNAL_PERSON_KEY|USER_ID|ROLE
                2001|u2001|Staff
                3000|u200|Student
                20|u20|Faculty
                7|u7|NA""", "external_person_key", "--json");

        assertThat(outcome.assertExit(0).json())
                .hasToString("{\"added\":2,\"changed\":1,\"deleted\":2,\"unchanged\":1}");
        assertWritten("""
                EXTERNAL_PERSON_KEY|USER_ID|ROLE
                3000|u200|Student
                20|u20|Faculty
                7|u7|NA
                """, """
                EXTERNAL_PERSON_KEY|USER_ID|ROLE
                200|u200|Student
                007|u7|NA
                """);
    }

    @Test
    void writesBothFilesInTheNewFeedsForm() throws IOException {
        delta("a,b,v\n1,23,x;y\n4,5,z\n", "\uFEFF\"V\";B;A\r\nz;5;4\r\nx;3;12\r\n", "a,b")
                .assertExit(0);

        assertWritten("V;B;A\nx;3;12\n", "V;B;A\n\"x;y\";23;1\n");
    }

    @Test
    void findsNoChangeInTheSameDataSavedAnotherWay() throws IOException {
        Outcome outcome = delta("id,a,b\n1,x,y\n", "\uFEFF\"b\",\"id\",\"a\"\r\ny,1,x\r\n", "id");

        assertThat(outcome.assertExit(0).out()).startsWith("0 added, 0 changed, 0 deleted, 1 unchanged");
        assertWritten("b,id,a\n", "b,id,a\n");
    }

    @Test
    void anEarlierDeleteFileNeverLiesBesideTheNewStoreFile() throws IOException {
        delta(rows(3), rows(2), "id").assertExit(0);
        List<String> events = new ArrayList<>();
        try (WatchService watcher = folder.getFileSystem().newWatchService()) {
            WatchKey watch = folder.register(watcher, ENTRY_CREATE, ENTRY_DELETE);
            delta(rows(2), rows(3), "id").assertExit(0);
            eventually(() -> {
                watch.pollEvents().stream()
                        .filter(event -> !String.valueOf(event.context()).startsWith("."))
                        .forEach(event -> events.add(event.kind() + " " + event.context()));
                assertThat(events).contains("ENTRY_CREATE delete.txt");
            });
        }

        assertThat(events)
                .containsExactly("ENTRY_DELETE delete.txt", "ENTRY_CREATE store.txt", "ENTRY_CREATE delete.txt");
        assertWritten("id,v\n2,a\n", "id,v\n");
    }

    @Test
    void refusesABadFeedAndWritesNothing() throws IOException {
        String good = "id,v\n1,a\n2,long\n";

        delta(good, "id,v\n1,a\n1,b\n", "id").assertRefused("line 3 of", "new.txt", "key (1) of line 2");
        delta("id,v\n1,a\n\n1,a\n", good, "id").assertRefused("line 4 of", "old.txt", "of line 2");
        delta(good, "id,v\n1,a\n2\n", "id").assertRefused("line 3 of", "new.txt", "1 field");
        delta("id,v\n1,a\n2\n", good, "id").assertRefused("line 3 of", "old.txt", "1 field");
        delta(good, "w,id,x\n1,a,b\n", "id").assertRefused("line 1 of", "new.txt", "adds w, x, and lacks v");
        delta(good, "id,v\n1,a\n2,lo", "id", "--allow-deletes").assertRefused("line 3 of", "cut short");
        delta(good, good, "id,w").assertRefused("lacks the key's w");
        assertThat(delta(good, "", "id", "--json")
                        .assertRefused("new.txt", "empty")
                        .json()
                        .toString())
                .contains("empty");
        delta(good, "id,v\n", "id").assertRefused("new.txt", "no rows", "--allow-deletes");
        assertNothingWritten();
    }

    @Test
    void stopsPastTheDeleteLimitUnlessItIsLifted() throws IOException {
        delta(rows(1000), rows(899), "id").assertFails(3, "lacks 101 of the 1,000 rows", "(10%)", "--allow-deletes");
        delta(rows(1000), rows(998), "id", "--max-deletes", "1").assertFails(3, "(1)");
        assertNothingWritten();

        delta(rows(1000), rows(900), "id").assertExit(0);
        delta(rows(1000), rows(500), "id", "--max-deletes", "50%").assertExit(0);
        for (String empty : List.of("", "id,v\n")) {
            delta(rows(1000), empty, "id", "--allow-deletes").assertExit(0);
            assertWritten("id,v\n", rows(1000));
            delta(empty, rows(3), "id", "--allow-deletes").assertExit(0);
            assertWritten(rows(3), "id,v\n");
        }
    }

    @Test
    void usesTheDelimiterAndCharsetThatAreGiven() throws IOException {
        Files.writeString(folder.resolve("old.txt"), "id^v\n1^a\n", ISO_8859_1);
        Files.writeString(folder.resolve("new.txt"), "id^v\n1^é\n", ISO_8859_1);

        run("id", "store.txt", "delete.txt", "--delimiter", "^").assertRefused("line 2 of", "--charset");
        run("id", "store.txt", "delete.txt", "--delimiter", "^", "--charset", "latin1")
                .assertExit(0);

        assertThat(folder.resolve("store.txt")).hasSameBinaryContentAs(folder.resolve("new.txt"));
    }

    @Test
    void refusesWrongOptions() throws IOException {
        delta(rows(2), rows(3), "id", "--max-deletes", "101%").assertRefused("--max-deletes cannot be");
        run("id", "store.txt", "delete.txt", "--delimiter", "ab").assertRefused("--delimiter cannot be");
        run("id", "store.txt", "delete.txt", "--charset", "no such").assertRefused("--charset cannot be");
        run("id", "new.txt", "delete.txt").assertRefused("--store-file and NEW both name");
        run("id", "store.txt", "absent/delete.txt").assertRefused("its folder does not exist");
        run("id", "store.txt", ".").assertRefused("not an ordinary file");
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder);
        run("id", "store.txt", "link/store.txt").assertRefused("--store-file and --delete-file both name");
        run("id", "store.txt", "link/old.txt").assertRefused("--delete-file and OLD both name");
        Files.delete(link);
        assertNothingWritten();
        Files.delete(folder.resolve("old.txt"));
        run("id", "store.txt", "delete.txt").assertRefused("old.txt: it does not exist");
    }
}
