package io.rowcast.router;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Shape;
import io.rowcast.core.Capture;
import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Images;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.type.TextType;
import io.rowcast.store.BatchWriter;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.StatePlace;
import io.rowcast.store.StateStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A source's rows, its journal and a pipe's router, with the rules given as YAML: one entry for each table. */
final class TestPipe implements AutoCloseable, RowReader, Queries {
    final Map<String, Table> tables = new LinkedHashMap<>();
    final Map<String, List<Row>> rows = new HashMap<>();
    final List<Problem> problems = new ArrayList<>();
    final Path folder;
    final Journal journal;
    Set<String> masked = Set.of();
    Function<Row, List<Row>> query = parameters -> List.of(parameters);
    int roundTrips;
    PipeRouter router;
    private final StateStore store;
    private final Map<Long, Table> captured = new HashMap<>();
    private final Map<String, Long> ids = new HashMap<>();
    private BatchWriter batch;

    TestPipe(Path folder, Table... source) {
        this.folder = folder;
        store = StateStore.open(StatePlace.of(folder));
        journal = store.journal("shop");
        for (Table table : source) {
            tables.put(table.name().name(), table);
            rows.put(table.name().name(), new ArrayList<>());
        }
        capture("first");
    }

    void capture(String epoch) {
        journal.clear();
        journal.begin(epoch, "public", "shop", Capture.TRIGGER);
        tables.values().forEach(table -> journal.addTable(table, ""));
        captured.clear();
        for (CapturedTable table : journal.tables()) {
            captured.put(table.id(), table.table());
            ids.put(table.table().name().name(), table.id());
        }
    }

    /** Text columns. A name that ends in * is the key, and one such as a>b refers to the id of table b. */
    static Table table(String name, String... columns) {
        TableName self = TableName.of(name);
        return new Table(
                self,
                "test",
                Stream.of(columns)
                        .map(each -> Column.of(bare(each), TextType.UNLIMITED, true))
                        .toList(),
                Stream.of(columns)
                        .filter(each -> each.endsWith("*"))
                        .map(TestPipe::bare)
                        .toList(),
                List.of(),
                Stream.of(columns)
                        .filter(each -> each.contains(">"))
                        .map(each -> new ForeignKey(
                                each,
                                self,
                                List.of(bare(each)),
                                TableName.of(each.replaceAll(".*>|\\*", "")),
                                List.of("id"),
                                ForeignKey.Action.CASCADE,
                                ForeignKey.Action.CASCADE,
                                ForeignKey.Timing.DEFERRED))
                        .toList());
    }

    private static String bare(String column) {
        return column.replaceAll("[>*].*", "");
    }

    Routes plan(String yaml) {
        Path file = folder.resolve("rowcast.yaml");
        try {
            Files.writeString(file, yaml);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        List<Routes.Entry> entries = ConfigFile.open(file)
                .read(
                        Map.of(),
                        top -> top.named().entrySet().stream()
                                .map(each -> new Routes.Entry(
                                        tables.get(each.getKey()),
                                        RouteSettings.read(
                                                each.getValue().section(Shape.Keys.of("", "", RouteSettings.KEYS))),
                                        masked))
                                .toList());
        return Routes.plan(entries, name -> Optional.ofNullable(tables.get(name)), this, problems::add);
    }

    void open(String yaml, String... externalIds) {
        if (router != null) {
            router.close();
        }
        Routes routes = plan(yaml);
        assertThat(problems).isEmpty();
        router = PipeRouter.open(
                StatePlace.of(folder), "down", "shop", routes, captured, journal, Set.of(externalIds), store.scratch());
    }

    void start(String yaml, String... externalIds) {
        open(yaml, externalIds);
        if (router.needsRebuild()) {
            router.rebuild(journal.head(), this, 0);
        }
    }

    /** Values are parted by commas, and a dash is NULL. */
    static Row row(String values) {
        return Row.of(Stream.of(values.split(",", -1))
                .map(value -> value.equals("-") ? null : value)
                .toArray(String[]::new));
    }

    /** Commits one batch of changes, each such as "I customer 1,north" or "U customer 1,north 1,south". */
    void commit(String... changes) {
        for (String change : changes) {
            String[] words = change.split(" ", -1);
            Table table = tables.get(words[1]);
            apply(
                    switch (words[0]) {
                        case "I" -> new Change.Insert(table, row(words[2]));
                        case "U" -> new Change.Update(table, row(words[2]), row(words[3]));
                        case "D" -> new Change.Delete(table, row(words[2]));
                        default -> new Change.Truncate(table);
                    });
        }
        seal();
    }

    void apply(Change change) {
        replay(change, rows.get(change.table().name().name()));
        if (batch == null) {
            batch = journal.append();
        }
        batch.add(ids.get(change.table().name().name()), change, 1000 + journal.head());
    }

    void seal() {
        if (batch != null) {
            batch.seal("", Map.of(), Map.of());
        }
        batch = null;
    }

    /** Fails on a change of a row that is not there, and on a key that is taken. */
    static void replay(Change change, List<Row> rows) {
        if (change instanceof Change.Truncate) {
            rows.clear();
        }
        if (Images.before(change) != null) {
            assertThat(rows.remove(Images.before(change)))
                    .as("%s finds its row", change)
                    .isTrue();
        }
        Row after = Images.after(change);
        if (after != null) {
            int[] key = change.table().positions(change.table().key());
            if (key.length > 0) {
                assertThat(rows).noneMatch(row -> row.project(key).equals(after.project(key)));
            }
            rows.add(after);
        }
    }

    void route() {
        while (router.advance(Long.MAX_VALUE)) {
            assertThat(router.cursor()).isLessThanOrEqualTo(journal.head());
        }
    }

    void read(String externalId, long after, long last, Consumer<Change> receiver) {
        router.read(externalId, after, last, captured, (change, number) -> {
            assertThat(number).isBetween(after + 1, last);
            assertThat(change.table())
                    .isSameAs(captured.get(ids.get(change.table().name().name())));
            receiver.accept(change);
        });
    }

    /** Routes everything, and gives a target's changes after a batch, in the form that {@link #commit} takes. */
    List<String> sent(String externalId, long after) {
        route();
        List<String> sent = new ArrayList<>();
        read(
                externalId,
                after,
                router.cursor(),
                change -> sent.add(Stream.of(Images.before(change), Images.after(change))
                        .filter(Objects::nonNull)
                        .map(row -> " " + row.toString().replace('\t', ',').replace("\\N", "-"))
                        .collect(joining(
                                "",
                                change.getClass().getSimpleName().charAt(0) + " "
                                        + change.table().name(),
                                ""))));
        return sent;
    }

    List<Row> scan(Share share, String table) {
        List<Row> found = new ArrayList<>();
        share.scan(tables.get(table), this, (row, inShare) -> {
            if (inShare) {
                found.add(row);
            }
        });
        return found;
    }

    @Override
    public Query prepare(NamedSql sql, List<Column> parameters) {
        if (!sql.pieces().get(0).startsWith("SELECT")) {
            throw RowcastException.setup("syntax error", "correct it");
        }
        return new Query() {
            @Override
            public List<Column> columns() {
                return List.of(Column.of("id", TextType.UNLIMITED, true));
            }

            @Override
            public List<List<Row>> run(List<Row> values, int mostRows) {
                roundTrips++;
                return values.stream().map(query).toList();
            }
        };
    }

    @Override
    public long estimateRows(Table table) {
        return rows.get(table.name().name()).size();
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        Iterator<Row> rest = rows.get(table.name().name()).iterator();
        return new Scan() {
            @Override
            public Row next() {
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void close() {
        if (router != null) {
            router.close();
        }
        store.close();
    }
}
