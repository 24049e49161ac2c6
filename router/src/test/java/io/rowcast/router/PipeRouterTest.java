package io.rowcast.router;

import static io.rowcast.router.TestPipe.row;
import static io.rowcast.router.TestPipe.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.RowException;
import io.rowcast.core.TableName;
import io.rowcast.store.Backlog;
import io.rowcast.store.Journal;
import io.rowcast.store.StatePlace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipeRouterTest {
    private static final String BY_SITE = "customer: {route: {column: site}}\n";
    private static final String FAMILY = BY_SITE + """
            orders: {route: {parent: customer}}
            line: {route: {parent: orders}}
            """;

    private TestPipe pipe;

    @BeforeEach
    void createSource(@TempDir Path folder) {
        pipe = new TestPipe(
                folder,
                table("member", "region", "site"),
                table("customer", "id*", "site"),
                table("orders", "id*", "customer_id>customer"),
                table("line", "order_id>orders", "item"));
    }

    @AfterEach
    void close() {
        pipe.close();
    }

    private long exactSince(String externalId, String table) {
        return pipe.router.exactSince(externalId, TableName.of(table));
    }

    private void startFamily() {
        pipe.commit("I customer 1,north", "I orders 10,1", "I line 10,tea");
        pipe.start(FAMILY, "north", "south");
    }

    @Test
    void aRowThatChangesOwnerIsDeletedAtOneTargetAndInsertedWholeAtTheNext() {
        pipe.start(BY_SITE, "north", "south");
        pipe.commit("I customer 1,north", "U customer 1,north 1,south", "U customer 1,south 1,-", "T customer");

        assertThat(pipe.sent("north", 0)).containsExactly("I customer 1,north", "D customer 1,north", "T customer");
        assertThat(pipe.sent("south", 0)).containsExactly("I customer 1,south", "D customer 1,south", "T customer");
    }

    @Test
    void descendantsLeaveBeforeTheirParentAndEnterAfterIt() {
        startFamily();
        pipe.commit("U customer 1,north 1,south");

        assertThat(pipe.sent("north", 1)).containsExactly("D line 10,tea", "D orders 10,1", "D customer 1,north");
        assertThat(pipe.sent("south", 1)).containsExactly("I customer 1,south", "I orders 10,1", "I line 10,tea");
    }

    private void commit(boolean parentFirst, String... changes) {
        List<String> ordered = new ArrayList<>(List.of(changes));
        if (!parentFirst) {
            Collections.reverse(ordered);
        }
        pipe.commit(ordered.toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFamilyComesAndGoesWholeInEitherRecordedOrder(boolean parentFirst) {
        pipe.start(FAMILY, "north");
        commit(parentFirst, "I customer 1,north", "I orders 10,1", "I line 10,tea");
        commit(parentFirst, "D customer 1,north", "D orders 10,1", "D line 10,tea");

        assertThat(pipe.sent("north", 0))
                .containsExactly(
                        "I customer 1,north",
                        "I orders 10,1",
                        "I line 10,tea",
                        "D line 10,tea",
                        "D orders 10,1",
                        "D customer 1,north");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCascadedKeyChangeArrivesAsUpdates(boolean parentFirst) {
        startFamily();
        String[] changes = {"U customer 1,north 2,north", "U orders 10,1 11,2", "U line 10,tea 11,tea"};
        commit(parentFirst, changes);

        assertThat(pipe.sent("north", 1)).containsExactlyInAnyOrder(changes);
        assertThat(pipe.sent("south", 1)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOldOwnerNeverSeesAKeyThatChangedAsItsRowLeft(boolean parentFirst) {
        startFamily();
        commit(parentFirst, "U customer 1,north 2,south", "U orders 10,1 10,2");

        assertThat(pipe.sent("north", 1)).containsExactly("D line 10,tea", "D orders 10,1", "D customer 1,north");
        assertThat(pipe.sent("south", 1)).containsExactly("I customer 2,south", "I orders 10,2", "I line 10,tea");
    }

    @Test
    void aLookupTableOutsideThePipeMovesRowsAndIsNotSent() {
        String yaml = "customer: {route: {lookup: {table: member, column: site, key: region, external_id: site}}}";
        assertThat(pipe.plan(yaml).extraTables()).containsExactly(pipe.tables.get("member"));
        pipe.start(yaml, "north", "south");
        pipe.commit("I customer 1,east", "I member east,north", "I member east,south", "D member east,north");
        pipe.commit("U customer 1,east 2,east", "T member");

        assertThat(pipe.sent("north", 0)).containsExactly("I customer 1,east", "D customer 1,east");
        assertThat(pipe.sent("south", 0))
                .containsExactly("I customer 1,east", "U customer 1,east 2,east", "D customer 2,east");
    }

    @Test
    void moreRowsThanFitInAPageOrAPartMoveInOrder() {
        startFamily();
        List<String> lines = IntStream.range(0, 3000)
                .mapToObj(i -> "I line 10," + "x".repeat(300) + i)
                .toList();
        pipe.commit(lines.toArray(String[]::new));
        assertThat(pipe.sent("north", 1)).isEqualTo(lines);

        pipe.commit("U customer 1,north 1,south");
        assertThat(pipe.sent("south", 1))
                .hasSize(3003)
                .doesNotHaveDuplicates()
                .startsWith("I customer 1,south", "I orders 10,1");
        pipe.commit("T customer");
        assertThat(pipe.sent("south", 3)).hasSize(3003).endsWith("D orders 10,1", "T customer");
    }

    @Test
    void changesForEveryoneAreStoredOnceAndMergedInOrder() {
        String[] ids = IntStream.range(0, 5000).mapToObj(i -> "site" + i).toArray(String[]::new);
        pipe.start("member: {route: {column: site}}\nline: {}", ids);
        pipe.commit(Stream.of(ids)
                .flatMap(id -> Stream.of("I line 1," + id, "I member 1," + id))
                .toArray(String[]::new));

        List<String> sent = pipe.sent("site4321", 0);
        assertThat(sent)
                .hasSize(5001)
                .containsSequence("I line 1,site4321", "I member 1,site4321", "I line 1,site4322");
        assertThat(new StoredRoutes(StatePlace.of(pipe.folder), "down", "shop").bytesHeld())
                .isBetween(10_000L * 10, 10_000L * 60);
    }

    @Test
    void aBatchLargerThanTheBuffersIsCountedAndReadWhole() {
        pipe.start("member: {route: {column: site}}", "north", "south");
        String wide = "x".repeat(100_000);
        pipe.commit(IntStream.range(0, 400)
                .mapToObj(i -> "I member " + i + wide + (i % 2 == 0 ? ",north" : ",south"))
                .toArray(String[]::new));
        pipe.commit("I member 1,north");
        pipe.route();
        pipe.open("member: {route: {column: site}}", "north", "south");

        assertThat(pipe.router.batchesAfter("north", 0, 1))
                .map(Journal.Batch::changes)
                .containsExactly(200L);
        assertThat(pipe.sent("north", 0))
                .map(change -> change.replace(wide, ""))
                .hasSize(201)
                .startsWith("I member 0,north", "I member 2,north")
                .endsWith("I member 398,north", "I member 1,north");
    }

    @Test
    void aQueryRunsForManyRowsAtOnceAndItsAnswerIsRemembered() {
        pipe.start("line: {route: {query: 'SELECT :item'}}", "7");
        pipe.commit(IntStream.range(0, 1000).mapToObj(i -> "I line 1," + i).toArray(String[]::new));
        assertThat(pipe.sent("7", 0)).containsExactly("I line 1,7");
        assertThat(pipe.roundTrips).isEqualTo(4);

        pipe.query = parameters -> List.of();
        pipe.commit("D line 1,7");
        assertThat(pipe.sent("7", 1)).containsExactly("D line 1,7");
    }

    @Test
    void aFailingQueryNamesItsRowWithoutMaskedValuesAndLeavesTheCursor() {
        pipe.masked = Set.of("id");
        pipe.start("customer: {route: {query: 'SELECT :id'}}", "1");
        pipe.query = id -> {
            if (id.equals(row("secret"))) {
                throw new RowException("cannot read secret", "cast it");
            }
            return List.of(id);
        };
        pipe.commit("I customer 1,north", "I customer secret,north");

        assertThatThrownBy(pipe::route)
                .isInstanceOf(RowException.class)
                .hasMessageStartingWith("rowcast.yaml:1: `route` fails on table customer, key (id=<masked>)")
                .hasMessageNotContaining("secret");
        assertThat(pipe.router.cursor()).isZero();
        pipe.query = List::of;
        assertThat(pipe.sent("1", 0)).containsExactly("I customer 1,north");
    }

    @Test
    void aFailingFilterIsMendedByChangingIt() {
        pipe.start("customer: {filter: \"1 / (site == 'north' ? 0 : 1) > 0\"}", "north");
        pipe.commit("I customer 1,south", "I customer 2,north");
        assertThatThrownBy(pipe::route)
                .isInstanceOf(RowException.class)
                .hasMessageStartingWith("rowcast.yaml:1: `filter` fails on table customer, key (id=2)");

        pipe.start("customer: {filter: \"site == 'north'\"}", "north");
        assertThat(pipe.sent("north", 0)).containsExactly("I customer 2,north");
        assertThat(exactSince("north", "customer")).isZero();
    }

    @Test
    void aShareStaysAsItWasWhileTheRouterMovesOn() {
        startFamily();
        try (Share share = pipe.router.share("north")) {
            pipe.commit("U customer 1,north 1,south");
            pipe.route();
            assertThat(CompletableFuture.supplyAsync(() -> pipe.scan(share, "line"))
                            .join())
                    .containsExactly(row("10,tea"));
        }
        try (Share share = pipe.router.share("north")) {
            assertThat(pipe.scan(share, "line")).isEmpty();
        }
    }

    @Test
    void aNewShadowKeepsStoredPartsAndRoutesTheRestLoosely() {
        pipe.start(BY_SITE, "north");
        pipe.commit("I customer 1,north");
        pipe.route();
        pipe.commit("I orders 10,1", "I line 10,tea", "D customer 1,north", "D orders 10,1", "D line 10,tea");
        pipe.open(FAMILY, "north");
        assertThat(pipe.router.tablesToScan())
                .map(table -> table.name().name())
                .containsExactly("customer", "orders", "line");
        pipe.router.rebuild(2, pipe, 0);

        assertThat(exactSince("north", "orders")).isEqualTo(2);
        pipe.commit("I orders 11,1");
        assertThat(pipe.sent("north", 0))
                .containsExactly(
                        "I customer 1,north",
                        "I orders 10,1",
                        "I line 10,tea",
                        "D customer 1,north",
                        "D orders 10,1",
                        "D line 10,tea");
    }

    @Test
    void aRuleThatTheShadowDoesNotDependOnNeedsNoScan() {
        startFamily();
        pipe.commit("U customer 1,north 1,south");
        pipe.open(FAMILY + "member: {route: {column: site}}", "north", "south");

        assertThat(pipe.router.needsRebuild()).isTrue();
        assertThat(pipe.router.tablesToScan()).isEmpty();
        pipe.router.rebuild(2, null, 1);
        assertThat(exactSince("south", "member")).isEqualTo(1);
        assertThat(pipe.sent("south", 1)).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"member: {}", "orders: {route: {parent: customer}}\nline: {route: {parent: orders}}"})
    void tablesThatJoinLeaveTheStoredPartsExact(String joining) {
        pipe.start(BY_SITE, "north");
        pipe.commit("I customer 9,north");
        pipe.commit("I customer 1,north");
        pipe.route();
        pipe.commit("U customer 1,north 1,south");

        pipe.open(BY_SITE + joining, "north");
        pipe.router.rebuild(3, pipe, 1);

        assertThat(exactSince("north", "customer")).isZero();
        assertThat(pipe.sent("north", 1)).containsExactly("I customer 1,north", "D customer 1,north");
    }

    @Test
    void dependantsThatReturnDoNotIfTheyMayHaveMoved() {
        startFamily();
        pipe.start(BY_SITE, "north", "south");
        pipe.commit("U customer 1,north 1,south");
        pipe.route();

        pipe.open(FAMILY, "north", "south");
        pipe.router.rebuild(2, pipe, 1);

        assertThat(exactSince("north", "orders")).isEqualTo(2);
    }

    @Test
    void aTableThatReturnsDoesNotIfTheyLackItsChanges() {
        pipe.start(BY_SITE + "line: {}", "north");
        pipe.start(BY_SITE, "north");
        pipe.commit("I line 10,tea");
        pipe.route();

        pipe.start(BY_SITE + "line: {}", "north");

        assertThat(exactSince("north", "line")).isEqualTo(1);
    }

    @Test
    void dependantsStayExactWhileOthersLeaveAndJoin() {
        startFamily();
        pipe.commit("I orders 11,1");
        pipe.commit("U customer 1,north 1,south");

        pipe.start(BY_SITE + "orders: {route: {parent: customer}}", "north", "south");
        pipe.commit("D orders 11,1");
        pipe.start(FAMILY, "north", "south");

        assertThat(exactSince("north", "orders")).isEqualTo(1);
        assertThat(exactSince("north", "line")).isEqualTo(4);
        assertThat(pipe.sent("north", 1))
                .containsExactlyInAnyOrder("I orders 11,1", "D orders 10,1", "D orders 11,1", "D customer 1,north");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void batchesThatCannotBeUndoneLeaveOnlyDependantsInexactAndKeepTheAnswers(boolean truncated) {
        String asked = "member: {route: {query: 'SELECT :site'}}\n";
        pipe.commit("I member a,north", "I member b,north");
        pipe.start(asked + FAMILY, "north");
        pipe.query = site -> List.of();
        pipe.commit("D member a,north", truncated ? "T orders" : "I orders 10,1");
        // As a new column's default does, with no change.
        pipe.rows.get("orders").replaceAll(row -> row("10,2"));

        pipe.start(asked + BY_SITE + "orders: {route: {parent: customer}}", "north");
        pipe.commit("D member b,north");

        assertThat(exactSince("north", "orders")).isEqualTo(2);
        assertThat(exactSince("north", "customer")).isZero();
        assertThat(pipe.sent("north", 1)).contains("D member a,north", "D member b,north");
    }

    @Test
    void anIdThatWasAbsentIsExactOnlyFromItsReturn() {
        pipe.start(BY_SITE, "north", "south");
        pipe.start(BY_SITE, "north");
        pipe.commit("I customer 1,south");
        pipe.route();
        pipe.start(BY_SITE, "north", "south");

        assertThat(exactSince("north", "customer")).isZero();
        assertThat(exactSince("south", "customer")).isEqualTo(1);
    }

    @Test
    void anotherEpochStartsAfresh() {
        startFamily();
        pipe.commit("I customer 2,north");
        pipe.route();
        pipe.capture("second");
        pipe.start(FAMILY, "north");
        pipe.commit("I orders 20,2");
        pipe.commit("I orders 21,2");

        assertThat(pipe.sent("north", 0)).containsExactly("I orders 20,2", "I orders 21,2");
    }

    @Test
    void aRowThatTheShadowLacksAsksForARebuild() {
        startFamily();
        pipe.rows.get("orders").add(row("11,1"));
        pipe.commit("D orders 11,1");

        assertThatThrownBy(pipe::route).hasMessageContaining("table orders changed that the router had not seen");
        assertThat(pipe.router.needsRebuild()).isTrue();
        pipe.start(FAMILY, "north");
        assertThat(exactSince("north", "orders")).isEqualTo(2);
    }

    @Test
    void theFileIsPrivateAndCanBeAskedPurgedAndDeleted() throws IOException {
        pipe.start(BY_SITE, "north", "south");
        pipe.commit("I customer 1,north", "I customer 2,north");
        pipe.commit("I customer 3,south");
        pipe.route();

        assertThat(files())
                .isNotEmpty()
                .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .isEqualTo("rw-------"));
        assertThat(new StoredRoutes(StatePlace.of(pipe.folder), "down", "shop").cursor())
                .hasValue(2);
        assertThat(new StoredRoutes(StatePlace.of(pipe.folder), "down", "shop").backlog("north", 0))
                .hasValue(new Backlog(2, Optional.of(Instant.ofEpochMilli(1000))));
        pipe.router.purge(2);
        assertThat(new StoredRoutes(StatePlace.of(pipe.folder), "down", "shop").bytesHeld())
                .isZero();
        assertThatThrownBy(() -> pipe.sent("south", 1)).hasMessageContaining("no longer holds batch 2");
        pipe.router.close();
        new StoredRoutes(StatePlace.of(pipe.folder), "down", "shop").delete();
        assertThat(new StoredRoutes(StatePlace.of(pipe.folder), "down", "shop").backlog("north", 0))
                .isEmpty();
        assertThat(files()).isEmpty();
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(pipe.folder)) {
            return files.filter(file -> file.getFileName().toString().startsWith("routes-"))
                    .toList();
        }
    }
}
