package io.rowcast.cli;

import static io.rowcast.core.CrashPoint.JOURNAL_HALF_WRITTEN;
import static io.rowcast.core.CrashPoint.JOURNAL_SEALED;
import static io.rowcast.core.CrashPoint.POSITION_READ;
import static io.rowcast.core.CrashPoint.SOURCE_CLAIMED;
import static io.rowcast.core.CrashPoint.SOURCE_HALF_PURGED;
import static io.rowcast.core.CrashPoint.TARGET_COMMITTED;
import static io.rowcast.core.CrashPoint.TARGET_EMPTIED;
import static io.rowcast.core.CrashPoint.TARGET_WRITTEN;
import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.rowcast.core.CrashPoint;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Folders;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresFixture;
import io.rowcast.testkit.Relay;
import io.rowcast.testkit.Rowcast;
import io.rowcast.testkit.SqliteFixture;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A real process is halted or stalled in each crash window. Table k has no key, so a repeat shows as an extra row. */
class CrashPointTest {
    /** The point that a test's process must reach. */
    @Retention(RetentionPolicy.RUNTIME)
    private @interface At {
        CrashPoint value();
    }

    @TempDir
    Path folder;

    private At at;
    private boolean reached;
    private Pairing pairing;
    private Rowcast rowcast;
    private Fixture source;
    private Fixture target;

    static Stream<Arguments> captures() {
        return Stream.of(
                Arguments.of("trigger", named("SQLite", Engine.SQLITE)),
                Arguments.of("trigger", named("PostgreSQL", Engine.POSTGRESQL)),
                Arguments.of("trigger", named("MariaDB", Engine.MARIADB)),
                Arguments.of("log", named("PostgreSQL", Engine.POSTGRESQL_WITH_LOG)),
                Arguments.of("log", named("MariaDB", Engine.MARIADB_WITH_LOG)));
    }

    /** A drain of SQLite writes nothing there. */
    static Stream<Arguments> capturesThatClaim() {
        return captures().skip(1);
    }

    static Stream<Arguments> targets() {
        return captures().limit(3).map(capture -> Arguments.of(capture.get()[1]));
    }

    @Test
    void everyPointHasATestAndTheManualNamesBoth() throws IOException {
        List<Method> tests = Stream.of(CrashPointTest.class.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(At.class))
                .toList();
        List<String> manual = Files.readAllLines(Path.of("../docs/crashes.md"));

        assertThat(tests.stream().map(test -> test.getAnnotation(At.class).value()))
                .contains(CrashPoint.values());
        for (Method test : tests) {
            String point = test.getAnnotation(At.class).value().name();
            assertThat(manual).as(test.getName()).anyMatch(row -> row.contains(point) && row.contains(test.getName()));
        }
    }

    /** The source is put back, so that the second attempt is not the same as the one that it writes over. */
    @Test
    @At(JOURNAL_HALF_WRITTEN)
    void halfWrittenBatchIsWrittenOver() {
        load("trigger", Engine.SQLITE, Engine.SQLITE);
        Runnable restore = source.backUp();
        source.execute("INSERT INTO k SELECT g, hex(zeroblob(100000)) FROM " + source.series(12));

        halt();
        assertThat(inState("SELECT count(*) FROM entry WHERE batch > (SELECT head FROM source)"))
                .isEqualTo("1");
        restore.run();
        insert(2);

        assertArrives(1, 2);
    }

    /** The drain that is done again takes more than the one that the backup knows of. */
    @ParameterizedTest
    @MethodSource("capturesThatClaim")
    @At(SOURCE_CLAIMED)
    void claimedDrainIsDoneAgainAndABackupFromThenIsOld(String capture, Engine engine) {
        load(capture, engine, Engine.SQLITE);
        String head = inState("SELECT head FROM source");
        insert(2);

        halt();
        assertThat(inState("SELECT head FROM source")).isEqualTo(head);
        long claimed = drainsAtSource();
        Runnable restore = source.backUp();
        insert(3);
        assertArrives(1, 2, 3);
        // Only this shows a restore of MariaDB's files, while one from a dump shows in other ways too.
        assertThat(drainsAtSource()).isGreaterThan(claimed);

        restore.run();
        pairing.assertBreaks();
    }

    /** A sequence is not rolled back, so it shows what the target was sent. */
    @Test
    @At(SOURCE_CLAIMED)
    void batchThatIsAppliedEarlyIsNotKeptUnlessItIsSealed() {
        load("trigger", Engine.POSTGRESQL, Engine.POSTGRESQL);
        target.execute("ALTER TABLE k ADD sent serial");
        // The first entry alone makes a chunk, so it is sent however slowly the others come.
        source.execute("INSERT INTO k VALUES (2, repeat('x', 2500000))");
        source.execute("INSERT INTO k SELECT g + 2, repeat('x', 100000) FROM " + source.series(49));

        Jvm node = stall("run", "--once");
        eventually(() ->
                assertThat(target.count("k_sent_seq WHERE last_value > 1")).isPositive());
        eventually(() -> assertThat(target.count("pg_locks WHERE relation = 'k'::regclass AND mode = 'RowExclusiveLock'"
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"))
                .isZero());
        assertThat(target.count("k")).isEqualTo(1);

        node.closeInput();
        node.finish().assertExit(0);
        assertThat(target.value("SELECT count(*) || ' ' || count(DISTINCT n) FROM k"))
                .isEqualTo("51 51");
    }

    @ParameterizedTest
    @MethodSource("captures")
    @At(JOURNAL_SEALED)
    void sealedChangesAreNotReadAgain(String capture, Engine engine) {
        load(capture, engine, Engine.SQLITE);
        String head = inState("SELECT head FROM source");
        insert(2);

        halt();
        assertThat(inState("SELECT head - 1 FROM source")).isEqualTo(head);
        insert(3);

        assertArrives(1, 2, 3);
    }

    @Test
    @At(JOURNAL_SEALED)
    void restoredSourceThatReusesTheSealedIdsIsABreak() {
        load("trigger", Engine.SQLITE, Engine.SQLITE);
        Runnable restore = source.backUp();
        insert(2);

        halt();
        restore.run();
        insert(3);

        assertBreaksUntilResync(1, 3);
    }

    @Test
    @At(SOURCE_HALF_PURGED)
    void purgeIsFinishedAndItsRowsAreNotReadAgain() {
        load("trigger", Engine.MARIADB, Engine.SQLITE);
        insert(2);

        halt();
        assertThat(source.count("rowcast_change WHERE kind = 'I'")).isEqualTo(1);
        insert(3);

        assertArrives(1, 2, 3);
        assertThat(source.count("rowcast_change WHERE kind = 'I'")).isZero();
    }

    /** The first has lost its lock on the source with its connection, and the second has a copy of its state. */
    @Test
    @At(POSITION_READ)
    void ofTwoProcessesWithOneBatchOnlyOneAppliesIt() throws IOException {
        load("trigger", Engine.POSTGRESQL, Engine.SQLITE);
        Path copy = Files.createDirectories(folder.resolve("copy/.rowcast")).resolveSibling("rowcast.yaml");
        Files.copy(rowcast.configuration(), copy);
        insert(2);
        try (Relay relay = reachThroughRelay(source)) {
            Jvm first = stall("run");
            relay.block();
            try (Fixture state = state()) {
                state.execute("VACUUM INTO '" + copy.resolveSibling(".rowcast/state.db") + "'");
            }
            eventually(
                    () -> rowcast.bare("run", "--once", "-c", copy.toString()).assertExit(0));
            assertHolds(1, 2);

            first.closeInput();
            eventually(() -> assertThat(first.log()).contains("is not where this node left it"));
            first.kill();
        }
        assertHolds(1, 2);
    }

    @Test
    @At(TARGET_EMPTIED)
    void truncateOnMariaDbCommitsNothingByItself() {
        load("trigger", Engine.POSTGRESQL, Engine.MARIADB);
        source.transaction("INSERT INTO k VALUES (2, 'v')", "TRUNCATE k", "INSERT INTO k VALUES (3, 'v')");

        halt();
        assertHolds(1);

        assertArrives(3);
    }

    @Test
    @At(TARGET_WRITTEN)
    void uncommittedBatchIsAppliedAndItsRefusedChangeParkedOnce() {
        load("trigger", Engine.SQLITE, Engine.SQLITE);
        pairing.pipe("tables: [k], on_error: park");
        target.execute("CREATE UNIQUE INDEX once ON k (n)");
        insert(2);
        insert(1);

        halt();
        assertHolds(1);
        assertThat(inState("SELECT count(*) FROM row_error")).isEqualTo("1");

        pairing.assertParks("parked");
        assertHolds(1, 2);
    }

    @Test
    @At(TARGET_WRITTEN)
    void commitWhoseAnswerIsLostIsNotRepeated() {
        load("trigger", Engine.SQLITE, Engine.POSTGRESQL);
        insert(2);
        try (Relay relay = reachThroughRelay(target)) {
            Jvm node = stall("run");
            assertHolds(1);
            relay.loseAnswer("COMMIT");
            node.closeInput();
            eventually(() -> assertThat(relay.hasLostAnswer()).isTrue());
            assertHolds(1, 2);

            insert(3);
            eventually(() -> assertThat(target.count("k WHERE n = 3")).isPositive());
            node.kill();
        }
        assertHolds(1, 2, 3);
    }

    /** The cut spares the test the wait for the first one's time to run out. */
    @Test
    @At(TARGET_WRITTEN)
    void nodeThatWakesAfterATakeoverCannotCommit() {
        begin("trigger", Engine.POSTGRESQL, Engine.POSTGRESQL);
        PostgresDatabase state = ((PostgresFixture) source).database();
        try (Relay relay = new Relay(state.server().port())) {
            rowcast.stateIn(state, relay.port());
            pairing.pipe("tables: [k]");
            assertArrives(1);
            insert(2);
            Jvm first = stall("run");
            first.freeze();
            relay.cut();
            Background<Outcome> second = rowcast.start();
            eventually(() -> assertHolds(1, 2));

            first.closeInput();
            first.thaw();
            eventually(() -> assertThat(first.log()).contains("this one is the standby"));
            first.kill();
            second.stop().assertExit(0);
        }
        assertHolds(1, 2);
    }

    @ParameterizedTest
    @MethodSource("targets")
    @At(TARGET_COMMITTED)
    void committedBatchIsNotAppliedAgain(Engine engine) {
        load("trigger", Engine.SQLITE, engine);
        insert(2);

        halt();
        assertHolds(1, 2);
        assertThat(inState("SELECT head - cursor FROM source, stream")).isEqualTo("1");
        insert(3);

        assertArrives(1, 2, 3);
    }

    @Test
    @At(TARGET_COMMITTED)
    void restoredTargetGetsTheBatchAgainOnlyWhileTheJournalHasIt() {
        load("trigger", Engine.SQLITE, Engine.SQLITE);
        Runnable restore = target.backUp();
        insert(2);

        halt();
        restore.run();
        assertHolds(1);
        assertArrives(1, 2);

        restore.run();
        assertBreaksUntilResync(1, 2);
    }

    @Test
    @At(TARGET_COMMITTED)
    void firstBatchOfANewStateIsNotTakenForTheOneThatTheTargetHas() {
        load("trigger", Engine.SQLITE, Engine.SQLITE);
        insert(2);

        halt();
        assertThat(target.value("SELECT batch FROM rowcast_position")).isEqualTo("1");
        Folders.delete(rowcast.state());
        insert(3);

        assertBreaksUntilResync(1, 2, 3);
    }

    private void begin(String capture, Engine from, Engine to) {
        pairing = new Pairing(folder, capture, from, to);
        rowcast = pairing.rowcast();
        source = pairing.source();
        target = pairing.target();
        pairing.onBoth("CREATE TABLE k (n integer, v text)");
        insert(1);
    }

    private void load(String capture, Engine from, Engine to) {
        begin(capture, from, to);
        assertArrives(1);
    }

    private void insert(int number) {
        source.execute("INSERT INTO k VALUES (" + number + ", 'v')");
    }

    private void assertHolds(Integer... numbers) {
        target.assertHolds("k", Stream.of(numbers).map(number -> number + "|v").toArray(String[]::new));
    }

    private void assertArrives(Integer... numbers) {
        pairing.drain();
        assertHolds(numbers);
    }

    private void assertBreaksUntilResync(Integer... numbers) {
        pairing.assertBreaks();
        pairing.resync().outcome().assertExit(0);
        assertHolds(numbers);
    }

    private void halt() {
        Outcome outcome = spawn("halt", "run", "--once").finish().assertExit(CrashPoint.HALTED);
        assertThat(outcome.err()).contains("Halted at " + at.value());
        awaitEndOfSessions();
        reached = true;
    }

    private Jvm stall(String... arguments) {
        Jvm node = spawn("stall", arguments);
        eventually(() -> assertThat(node.log()).contains("Stalled at " + at.value()));
        reached = true;
        return node;
    }

    private Jvm spawn(String action, String... arguments) {
        return rowcast.spawn(List.of("-XX:TieredStopAtLevel=1", "-Drowcast." + action + "=" + at.value()), arguments);
    }

    /** On a busy machine a server may take longer to free a dead process's locks than the next one waits for them. */
    private void awaitEndOfSessions() {
        String others = source instanceof PostgresFixture
                ? "pg_stat_activity WHERE usename = current_user AND pid <> pg_backend_pid()"
                : "information_schema.processlist WHERE id <> connection_id() AND db = database() AND command <> 'Binlog Dump'";
        if (!(source instanceof SqliteFixture)) {
            eventually(() -> assertThat(source.count(others)).isZero());
        }
    }

    private Relay reachThroughRelay(Fixture database) {
        int port = ((PostgresFixture) database).database().server().port();
        Relay relay = new Relay(port);
        String settings = database.settings().replace(":" + port + "/", ":" + relay.port() + "/");
        rowcast.link(database.link(), settings, database.environment());
        pairing.pipe("tables: ['*']");
        return relay;
    }

    private long drainsAtSource() {
        return Long.parseLong(source.value("SELECT %s FROM %s"
                .formatted(
                        source instanceof PostgresFixture ? "drained" : "drain",
                        pairing.readsLog() ? "rowcast_log" : "rowcast_capture")));
    }

    private Fixture state() {
        return new SqliteFixture("state", rowcast.state().resolve("state.db"));
    }

    private String inState(String query) {
        try (Fixture state = state()) {
            return state.value(query);
        }
    }

    @BeforeEach
    void notePoint(TestInfo test) {
        at = test.getTestMethod().orElseThrow().getAnnotation(At.class);
    }

    @AfterEach
    void clearAway() {
        if (at != null) {
            pairing.close();
            assertThat(reached).as("a process reached %s", at.value()).isTrue();
        }
    }
}
