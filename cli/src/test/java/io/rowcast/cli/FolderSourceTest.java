package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Folders;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Rowcast;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FolderSourceTest {
    private static final String PERSON = "{name: person, file: 'person*.txt', key: [ID]}";

    @TempDir
    private Path folder;

    private Path incoming;
    private Rowcast rowcast;
    private Fixture target;
    private Instant written = Instant.now().minusSeconds(3600);

    @BeforeEach
    void setUp() throws IOException {
        incoming = Files.createDirectory(folder.resolve("incoming"));
        rowcast = new Rowcast(Product.PROGRAM, folder, "files");
        rowcast.link("sis", "{url: 'file:incoming'}", Map.of());
        targetIs(Engine.SQLITE);
    }

    private void targetIs(Engine engine) {
        if (target != null) {
            target.close();
        }
        target = engine.create("target", folder);
        rowcast.link("target", target.settings(), target.environment());
        pipe("tables: [" + PERSON + "]");
    }

    @AfterEach
    void clearAway() {
        rowcast.close();
        target.close();
    }

    private void pipe(String settings) {
        rowcast.pipes("main: from: sis, to: [target], " + settings);
    }

    /** Long enough ago to have settled, and each after the last. */
    private void deliver(String name, String text) throws IOException {
        written = written.plusSeconds(1);
        Path part = Files.writeString(incoming.resolve(name + ".part"), text);
        Files.setLastModifiedTime(part, FileTime.from(written));
        Files.move(part, incoming.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }

    private void take(String text) throws IOException {
        deliver("person.txt", text);
        rowcast.runOnce().assertExit(0);
    }

    private static String people(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> i + "|v" + i + "\n")
                .collect(joining("", "id|v\n", ""));
    }

    private String[] archived() {
        return incoming.resolve("archive").toFile().list();
    }

    @Test
    void onlyTheDifferencesFlowOldestFirstAndTheFilesAreArchived() throws IOException {
        pipe("tables: [{name: person, file: 'person*.txt', key: [ID], into: [person, {table: history, audit: true}]}]");
        deliver("person.txt", "id|v\n007|NA\n2|NULL\n3|\n");
        assertThat(rowcast.command("check").assertExit(0).out()).contains("create on target");
        assertThat(rowcast.state()).doesNotExist();
        rowcast.runOnce().assertExit(0);
        target.assertHolds("person", "007|NA", "2|NULL", "3|");

        deliver("person-b.txt", "id|v\n007|first\n2|NULL\n3|\n");
        deliver("PERSON-a.TXT", "People\r\n\r\n\"V\"; Id \r\n\"x;\ny\";4\r\nsecond;007\r\nNULL;2\r\n");
        deliver("notes.txt", "not a feed");
        rowcast.runOnce().assertExit(0);

        target.assertHolds("person", "007|second", "2|NULL", "4|x;\ny");
        assertThat(target.count("history")).isEqualTo(3 + 1 + 3);
        assertThat(incoming.toFile().list()).containsExactlyInAnyOrder("archive", "notes.txt");
        assertThat(archived()).hasSize(3).allMatch(name -> name.matches("(?i)person.*\\.\\d{8}T\\d{9}Z\\.txt"));
        rowcast.command("compare", "main").assertExit(0);

        take("\uFEFF\"v\",\"id\"\r\nsecond,007\r\nNULL,2\r\n\"x;\ny\",4\r\n");
        assertThat(target.count("history")).isEqualTo(7);
    }

    @Test
    void aRefusedFeedChangesNothingAndTheBaselineStays() throws IOException {
        take(people(1000));
        Map<String, String> causes = Map.of(
                "",
                "empty",
                "id|v\n",
                "line 1",
                people(1000) + "1|again\n",
                "line 1002",
                people(1000) + "1001\n",
                "line 1002",
                "id|v|w\n1|a|b\n",
                "adds w");
        for (Map.Entry<String, String> bad : causes.entrySet()) {
            deliver("person.txt", bad.getKey());
            rowcast.runOnce().assertFails(2, "person.txt", bad.getValue());
        }
        deliver("person.txt", people(500));
        rowcast.runOnce().assertFails(3, "500 of the 1,000 rows", "max_deletes", "--allow-deletes");
        rowcast.command("resync", "main").assertFails(3, "max_deletes");
        assertThat(target.count("person")).isEqualTo(1000);
        assertThat(archived()).hasSize(1);

        deliver("person2.txt", people(999));
        rowcast.runOnce().assertExit(0);
        assertThat(target.count("person")).isEqualTo(999);
        assertThat(archived())
                .hasSize(3)
                .filteredOn(name -> name.contains(".refused."))
                .hasSize(1);

        deliver("person.txt", people(500));
        rowcast.command("resync", "main", "--allow-deletes").assertExit(0);
        assertThat(target.count("person")).isEqualTo(500);
        deliver("person.txt", "id|v\n");
        rowcast.command("run", "--once", "--allow-deletes").assertExit(0);
        target.assertHolds("person");
    }

    @Test
    void aBadFirstFeedCreatesNothingAndFixesNoColumns() throws IOException {
        rowcast.runOnce().assertFails(3, "no whole file person*.txt");
        deliver("person.txt", "id,other\n1,a\n1,b\n");
        rowcast.runOnce().assertFails(2, "line 3", "line 2");
        assertThat(target.objects()).isEmpty();
        take(people(1));
        target.assertHolds("person", "1|v1");
    }

    @Test
    void aFileThatIsStillBeingWrittenWaits() throws IOException {
        rowcast.link("sis", "{url: 'file:incoming', settle: 1s}", Map.of());
        pipe("tables: [" + PERSON + "]");
        take(people(2));
        try (Writer writer = Files.newBufferedWriter(incoming.resolve("person.txt"))) {
            writer.write(people(1));
            writer.flush();
            Files.setLastModifiedTime(incoming.resolve("person.txt"), FileTime.from(written));
            Files.writeString(incoming.resolve("person2.txt.part"), people(1));
            rowcast.runOnce().assertExit(0);
            target.assertHolds("person", "1|v1", "2|v2");
            writer.write("2|whole\n");
        }
        rowcast.runOnce().assertExit(0);
        target.assertHolds("person", "1|v1", "2|whole");
    }

    @Test
    void aNewerFeedWaitsForAnOlderOneThatIsStillOpen() throws IOException {
        take(people(1));
        deliver("person1.txt", "id|v\n1|old\n");
        deliver("person2.txt", "id|v\n1|new\n");
        try (Writer unused = Files.newBufferedWriter(incoming.resolve("person1.txt"), StandardOpenOption.APPEND)) {
            rowcast.runOnce().assertExit(0);
        }
        rowcast.runOnce().assertExit(0);
        target.assertHolds("person", "1|new");
    }

    @Test
    void publishedFilesAreNotTakenForCompleteFeeds() throws IOException {
        rowcast.link("out", "{url: 'file:incoming'}", Map.of());
        rowcast.link("sis", "{url: 'file:incoming', settle: 0s}", Map.of());
        rowcast.pipes("main: from: sis, to: [target, out], tables: [{name: person, file: '*.txt', key: [id]}]");
        take(people(2));
        take(people(3));
        rowcast.runOnce().assertExit(0);

        target.assertHolds("person", "1|v1", "2|v2", "3|v3");
        assertThat(incoming.toFile().list())
                .filteredOn(name -> name.endsWith(".person.store.txt"))
                .hasSize(2);
    }

    @Test
    void theKeyMayChangeItsOrderButNotItsColumns() throws IOException {
        String tables = "tables: [{name: person, file: 'person*.txt', key: [%s]}]";
        pipe(tables.formatted("id, v"));
        take(people(30));
        pipe(tables.formatted("V, id"));
        take(people(31));

        pipe(tables.formatted("id"));
        deliver("person.txt", people(32));
        assertThat(rowcast.command("check").assertExit(2).out()).contains("`key` is now (id)");
        rowcast.runOnce().assertFails(2, "by the key (id, v)", "uninstall");
        assertThat(target.count("person")).isEqualTo(31);
        target.execute("DROP TABLE person");
        rowcast.command("uninstall", "main").assertExit(0);
        rowcast.command("resync", "main").assertExit(0);
        assertThat(target.count("person")).isEqualTo(32);
    }

    @Test
    void spacesSurviveInColumnsThatAreNoNumberOrDate() throws IOException {
        target.execute("CREATE TABLE person (id integer PRIMARY KEY, a blob, b, c json)");
        take("id|a|b|c\n１|x  ２|x  ２|x  ２\n");
        target.assertHolds("(SELECT id, CAST(a AS text) a, CAST(b AS text) b, c FROM person) p", "1|x  ２|x  ２|x  ２");
    }

    @Test
    void theFeedsOfOnePipeArriveTogether() throws IOException {
        targetIs(Engine.POSTGRESQL);
        target.execute(
                "CREATE TABLE course (id integer PRIMARY KEY, starts date)",
                "CREATE TABLE member (course integer REFERENCES course, who text, paid numeric(8,2), PRIMARY KEY (course, who))");
        String tables = """
                tables: [{name: member, file: 'course_member*', key: [course, who]},
                         {name: course, file: 'course*', key: id%s}]""";
        pipe(tables.formatted(""));
        deliver("course_member.csv", "COURSE;WHO;PAID\n1;a;1.200,50\n");
        deliver("course.txt", "ID|STARTS\n1|20300131\n");
        rowcast.runOnce().assertExit(0);

        deliver("course_member.csv", "COURSE;WHO;PAID\n2;a;\n");
        deliver("course.txt", "ID|STARTS\n2|01/02/2030\n2|\n");
        rowcast.runOnce().assertFails(2, "course.txt");
        deliver("course.txt", "ID|STARTS\n2|01/02/2030\n");
        rowcast.runOnce().assertFails(3, "ID=2", "starts", "format: DD/MM/YYYY");
        target.assertHolds("member", "1|a|1200.50");

        pipe(tables.formatted(
                ", into: [{other_columns: copy, columns: {starts: {copy: starts, format: DD/MM/YYYY}}}]"));
        rowcast.runOnce().assertExit(0);
        target.assertHolds("course", "2|2030-02-01");
        target.assertHolds("(SELECT course, who FROM member WHERE paid IS NULL) m", "2|a");
    }

    @Test
    void aRunningNodeOutlivesABadFeedAndTakesTheNext() throws IOException {
        take(people(30));
        deliver("person.txt", "");
        Background<Outcome> node = rowcast.start();
        eventually(() -> assertThat(rowcast.stream("main", "target").toString()).contains("person.txt"));
        deliver("person.txt", people(5));
        rowcast.command("resync", "main", "--allow-deletes").assertExit(0);
        deliver("person.txt", people(6));
        rowcast.awaitInStep();
        assertThat(target.count("person")).isEqualTo(6);
        node.stop().assertExit(0);
    }

    @Test
    void aFileThatCouldNotBeArchivedIsNotTakenTwice() throws IOException {
        take(people(1));
        Folders.delete(incoming.resolve("archive"));
        Files.writeString(incoming.resolve("archive"), "in the way");
        deliver("person-a.txt", people(2));
        deliver("person-b.txt", people(3));
        rowcast.runOnce().assertExit(0);
        target.execute("UPDATE person SET v = 'mine' WHERE id = '3'");
        rowcast.runOnce().assertExit(0);

        Files.delete(incoming.resolve("archive"));
        for (String name : List.of("person-a.txt", "person-b.txt")) {
            Files.setPosixFilePermissions(incoming.resolve(name), PosixFilePermissions.fromString("rw-rw----"));
        }
        rowcast.runOnce().assertExit(0);
        target.assertHolds("person", "1|v1", "2|v2", "3|mine");
        assertThat(archived()).hasSize(2);
    }

    @Test
    void onlyItsOwnOldFilesLeaveTheArchive() throws IOException {
        Path archive = Files.createDirectory(incoming.resolve("archive"));
        for (String name : List.of("person.20200101T000000000Z.txt", "other.20200101T000000000Z.txt", "person.txt")) {
            Files.createFile(archive.resolve(name));
        }
        take(people(1));
        assertThat(archived())
                .hasSize(3)
                .contains("other.20200101T000000000Z.txt", "person.txt")
                .doesNotContain("person.20200101T000000000Z.txt");
    }

    @Test
    void resyncMendsTheTargetALostStateAndNewColumns() throws IOException {
        take(people(3));
        target.execute("DELETE FROM person WHERE id = '1'");
        rowcast.command("compare", "main", "--mode", "chunks").assertExit(1);
        rowcast.command("resync", "main").assertExit(0);
        assertThat(target.count("person")).isEqualTo(3);

        Folders.delete(rowcast.state());
        deliver("person.txt", people(2));
        rowcast.runOnce().assertFails(3, "resync");
        rowcast.command("resync", "main").assertExit(0);
        target.assertHolds("person", "1|v1", "2|v2");

        deliver("person.txt", "id|v|w\n1|v1|new\n");
        rowcast.runOnce().assertFails(2, "adds w", "uninstall");
        target.execute("ALTER TABLE person ADD w text");
        rowcast.command("uninstall", "main").assertExit(0);
        rowcast.command("resync", "main").assertExit(0);
        target.assertHolds("person", "1|v1|new");
    }

    @Test
    void withNoCaptureTheNewestFileIsReadWhereItLies() throws IOException {
        rowcast.captureBy("none");
        pipe("tables: [" + PERSON + "]");
        take(people(30));
        deliver("person2.txt", people(2));
        rowcast.runOnce().assertFails(3, "max_deletes");
        rowcast.command("run", "--once", "--allow-deletes").assertExit(0);
        target.assertHolds("person", "1|v1", "2|v2");
        assertThat(incoming.toFile().list()).containsExactlyInAnyOrder("person.txt", "person2.txt");
    }

    @Test
    void twoLinksDoNotTakeOneAnothersFeeds() throws IOException {
        rowcast.link("twin", "{url: 'file:./incoming/'}", Map.of());
        String main = "main: from: sis, to: [target], tables: [" + PERSON + "]";
        String second = "second: from: twin, to: [target], tables: [{name: other, file: '%s', key: [id]}]";
        deliver("person1.txt", people(1));
        deliver("other.txt", people(2));
        for (String file : List.of("person*.txt", "Person1.txt", "*.txt")) {
            rowcast.pipes(main, second.formatted(file));
            rowcast.command("check").assertFails(2, "links sis and twin", "one link");
        }

        rowcast.pipes(main, second.formatted("other*.txt"));
        rowcast.runOnce().assertExit(0);
        target.assertHolds("other", "1|v1", "2|v2");
    }

    @Test
    void killsLoseAndRepeatNothing() throws IOException {
        pipe("tables: [{name: person, file: 'person*.txt', key: [ID], into: [person, {table: history, audit: true}]}]");
        take(people(1));
        Random random = new Random(6);
        for (int night = 1; night <= 3; night++) {
            deliver("person" + night + ".txt", people(night * 15_000));
            Jvm run = rowcast.spawn("run");
            String copy = "person" + night + ".txt";
            // Either as soon as the file is being copied, or just as it is archived.
            boolean early = random.nextBoolean();
            eventually(() -> {
                try (Stream<Path> state = Files.walk(rowcast.state())) {
                    assertThat(Files.notExists(incoming.resolve(copy))
                                    || (early
                                            && state.filter(path -> path.toString()
                                                                    .endsWith(".feed"))
                                                            .count()
                                                    > 1))
                            .isTrue();
                } catch (UncheckedIOException deletedMeanwhile) {
                    throw new AssertionError(deletedMeanwhile);
                }
            });
            run.kill();
        }
        rowcast.runOnce().assertExit(0);
        assertThat(target.count("person")).isEqualTo(45_000);
        assertThat(target.count("history")).isEqualTo(45_000);
        assertThat(archived()).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            [person] # a folder has no tables but those
            [{name: person, key: id}] # has no `file`
            [{name: person, file: p.txt}] # has no `key`
            [{name: a, file: p.txt, key: id}, {name: b, file: P.txt, key: id}] # only partly the same
            [{name: a, file: p.txt, key: id, base_dn: x}] # only for a pipe from a directory
            """)
    void aWrongTableIsRefused(String tables, String words) {
        pipe("tables: " + tables);
        rowcast.command("check").assertFails(2, words);
    }
}
