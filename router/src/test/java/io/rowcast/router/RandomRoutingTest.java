package io.rowcast.router;

import static io.rowcast.router.TestPipe.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Change;
import io.rowcast.core.Fields;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.store.Journal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** After any workload, a strict replay of each target's parts gives exactly its share of the source. */
class RandomRoutingTest {
    private static final String[] IDS = {"a", "b", "c"};
    private static final List<String> CUSTOMER_ROUTES = List.of(
            "{lookup: {table: member, column: region, key: region, external_id: site}}",
            "{column: region}",
            "{script: \"region == 'a' or region == target_id\"}",
            "{query: 'SELECT site FROM elsewhere WHERE region = :region'}",
            "{parent: site}");
    private static final List<String> MEMBER_RULES = List.of(
            "{route: {lookup: {table: member, column: region, key: region, external_id: site}}}",
            "{route: {parent: {table: customer, columns: [owner]}}}");

    private static final String ASIDE = "aside: {route: {parent: {table: orders, columns: [mark], key: [mark]}}}\n";

    private TestPipe pipe;
    private Random random;
    private int customerRoute;
    private int memberRule;
    private long lastTruncate;

    static IntStream seeds() {
        return IntStream.range(0, 15 * Integer.getInteger("rowcast.seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachTargetEndsWithItsShare(int seed, @TempDir Path folder) {
        random = new Random(seed);
        customerRoute = seed % CUSTOMER_ROUTES.size();
        memberRule = seed % 3;
        String yaml = """
                site: {route: {script: "mark == 'x' ? true : mark == 'y' and target_id != id"}}
                customer: {route: %s}
                orders: {route: {parent: customer}, filter: "mark != 'z'"}
                line: {route: {parent: orders}}
                note: {route: {parent: {table: line, columns: [order_id, mark], key: [order_id, mark]}}}
                """.formatted(CUSTOMER_ROUTES.get(customerRoute))
                + (memberRule < 2 ? "member: " + MEMBER_RULES.get(memberRule) : "");
        try (TestPipe opened = new TestPipe(
                folder,
                table("site", "id*", "mark"),
                table("member", "region", "site", "owner"),
                table("customer", "id*", "region>site", "mark"),
                table("orders", "id*", "customer_id>customer", "mark"),
                table("line", "order_id>orders", "mark"),
                table("note", "order_id", "mark"),
                table("aside", "mark"))) {
            pipe = opened;
            pipe.query = region -> region.fields().isNull(0) ? List.of() : List.of(region, Row.of("c"));
            commit(80);
            pipe.start(yaml, IDS);
            Map<String, Map<String, List<Row>>> targets = new HashMap<>();
            Stream.of(IDS).forEach(id -> targets.put(id, load(id)));
            boolean withAside = false;
            for (int round = 0; round < 25; round++) {
                long after = pipe.router.cursor();
                IntStream.rangeClosed(0, random.nextInt(3)).forEach(batch -> commit(1 + random.nextInt(12)));
                if (random.nextInt(5) == 0) {
                    pipe.router.advance(after + 1);
                    pipe.open(yaml, IDS);
                    assertThat(pipe.router.needsRebuild()).isFalse();
                } else if (random.nextInt(4) == 0 && lastTruncate <= after) {
                    // A table of its own that joins or leaves has the shadow filled again, in other slots.
                    withAside = !withAside;
                    yaml = withAside ? ASIDE + yaml : yaml.replace(ASIDE, "");
                    pipe.start(yaml, IDS);
                    assertThat(pipe.router.exactSince("a", TableName.of("note")))
                            .isLessThanOrEqualTo(after);
                }
                pipe.route();
                targets.forEach((id, target) -> deliverAndCheck(id, target, after));
                pipe.router.purge(after);
            }
            Routes routes = pipe.plan(yaml);
            for (String id : IDS) {
                load(id).forEach((name, share) -> {
                    assertThat(share).containsExactlyInAnyOrderElementsOf(expected(name, id));
                    List<Row> rows = pipe.rows.get(name);
                    assertThat(routes.preview(pipe.tables.get(name), rows, Set.of(IDS), pipe))
                            .map(audience -> audience.includes(id))
                            .isEqualTo(rows.stream()
                                    .map(row -> belongs(name, row, id))
                                    .toList());
                });
            }
        }
    }

    private Map<String, List<Row>> load(String id) {
        try (Share share = pipe.router.share(id)) {
            return pipe.tables.keySet().stream()
                    .filter(name -> !name.equals("aside") && (memberRule < 2 || !name.equals("member")))
                    .collect(Collectors.toMap(name -> name, name -> pipe.scan(share, name)));
        }
    }

    private void deliverAndCheck(String id, Map<String, List<Row>> target, long after) {
        long reached = after;
        for (Journal.Batch batch : pipe.router.batchesAfter(id, after, 100)) {
            List<Change> changes = new ArrayList<>();
            pipe.read(id, reached, batch.number(), changes::add);
            assertThat(changes).isNotEmpty().hasSize((int) batch.changes());
            changes.forEach(change ->
                    TestPipe.replay(change, target.get(change.table().name().name())));
            reached = batch.number();
        }
        target.forEach((name, rows) ->
                assertThat(rows).as("%s at %s", name, id).containsExactlyInAnyOrderElementsOf(expected(name, id)));
    }

    private List<Row> expected(String table, String id) {
        return pipe.rows.get(table).stream()
                .filter(row -> belongs(table, row, id))
                .toList();
    }

    private boolean belongs(String table, Row row, String id) {
        return switch (table) {
            case "site" -> is(row, 1, "x") || (is(row, 1, "y") && !is(row, 0, id));
            case "member" -> memberRule == 0 ? isMember(field(row, 0), id) : follows("customer", field(row, 2), id);
            case "customer" ->
                switch (customerRoute) {
                    case 0 -> isMember(field(row, 1), id);
                    case 1 -> is(row, 1, id);
                    case 2 -> is(row, 1, "a") || is(row, 1, id);
                    case 3 -> field(row, 1) != null && (is(row, 1, id) || id.equals("c"));
                    default -> follows("site", field(row, 1), id);
                };
            case "orders" -> !is(row, 2, "z") && follows("customer", field(row, 1), id);
            case "line" -> follows("orders", field(row, 0), id);
            default -> pipe.rows.get("line").contains(row) && belongs("line", row, id);
        };
    }

    private boolean isMember(String region, String id) {
        return pipe.rows.get("member").stream().anyMatch(entry -> is(entry, 0, region) && is(entry, 1, id));
    }

    private boolean follows(String parent, String key, String id) {
        return pipe.rows.get(parent).stream().anyMatch(row -> is(row, 0, key) && belongs(parent, row, id));
    }

    private static boolean is(Row row, int position, String value) {
        return value != null && value.equals(field(row, position));
    }

    private static String field(Row row, int position) {
        return row.fields().text(position);
    }

    private void commit(int statements) {
        for (int i = 0; i < statements; i++) {
            Table table = List.copyOf(pipe.tables.values()).get(random.nextInt(pipe.tables.size() - 1));
            List<Row> rows = pipe.rows.get(table.name().name());
            int dice = random.nextInt(100);
            if (dice == 0) {
                pipe.apply(new Change.Truncate(table));
                lastTruncate = pipe.journal.head() + 1;
            } else if (dice < 40 || rows.isEmpty()) {
                Row row = Row.of(table.columnNames().stream()
                        .map(name -> value(table, name))
                        .toArray(String[]::new));
                if (isFree(table, field(row, 0))) {
                    pipe.apply(new Change.Insert(table, row));
                }
            } else if (dice < 58) {
                pipe.apply(new Change.Delete(table, rows.get(random.nextInt(rows.size()))));
            } else {
                update(table, rows.get(random.nextInt(rows.size())));
            }
        }
        pipe.seal();
    }

    /** A key change is mostly cascaded, and its changes are recorded in any order. */
    private void update(Table table, Row before) {
        Row after = before;
        for (int i = 0; i <= random.nextInt(2); i++) {
            int position = random.nextInt(table.columns().size());
            after = with(after, position, value(table, table.columnNames().get(position)));
        }
        List<Change> changes = new ArrayList<>(List.of(new Change.Update(table, before, after)));
        String key = field(after, 0);
        if (!table.key().isEmpty() && !is(before, 0, key)) {
            if (!isFree(table, key)) {
                return;
            }
            for (Table child : pipe.tables.values()) {
                for (ForeignKey reference : child.foreignKeys()) {
                    int position = child.positions(reference.columns())[0];
                    if (reference.parent().equals(table.name()) && random.nextInt(6) > 0) {
                        pipe.rows.get(child.name().name()).stream()
                                .filter(row -> is(row, position, field(before, 0)))
                                .forEach(row -> changes.add(new Change.Update(child, row, with(row, position, key))));
                    }
                }
            }
        }
        Collections.shuffle(changes, random);
        changes.forEach(pipe::apply);
    }

    private boolean isFree(Table table, String key) {
        return table.key().isEmpty()
                || pipe.rows.get(table.name().name()).stream().noneMatch(row -> is(row, 0, key));
    }

    private static Row with(Row row, int position, String value) {
        Fields fields = row.fields();
        return Row.of(IntStream.range(0, fields.count())
                .mapToObj(i -> i == position ? value : fields.text(i))
                .toArray(String[]::new));
    }

    private String value(Table table, String column) {
        if (column.equals("mark")) {
            return String.valueOf("xyyz".charAt(random.nextInt(4)));
        } else if (!column.equals("id") && random.nextInt(12) == 0) {
            return null;
        }
        boolean site = column.equals("region")
                || column.equals("site")
                || table.name().name().equals("site");
        return String.valueOf(site ? "abcd".charAt(random.nextInt(4)) : "1234567".charAt(random.nextInt(7)));
    }
}
