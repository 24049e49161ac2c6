package io.rowcast.transform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Location;
import io.rowcast.config.Setting;
import io.rowcast.config.Shape;
import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Index;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.core.type.ColumnLimit;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** A customer table, and the steps from YAML to writes. */
abstract class Fixture {
    static final Location START = new Location("rowcast.yaml", 1);
    static final ColumnType INT = new IntegerType(32);
    static final Table CUSTOMER = new Table(
            TableName.of("customer"),
            "postgresql",
            List.of(
                    new Column("id", INT, "integer", false, Column.Origin.COUNTER, null),
                    new Column("first_name", TextType.UNLIMITED, "text", false, Column.Origin.PLAIN, "'?'"),
                    new Column("last_name", TextType.UNLIMITED, "text", true, Column.Origin.PLAIN, null),
                    new Column("email", TextType.UNLIMITED, "text", true, Column.Origin.PLAIN, null)),
            List.of("id"),
            List.of(
                    new Index("customer_email", true, List.of("email"), null),
                    new Index("lowered", false, List.of(), "(lower(last_name))")),
            List.of());
    static final Table SALE = table(
            "sale",
            List.of("id"),
            Column.of("id", INT, false),
            Column.of("shop", INT, true),
            Column.of("amount", INT, true));
    static final Row ADA = Row.of("7", "Ada", "King", "a@example.org");
    static final String PATIENT = """
            - table: patient
              on_delete: update
              columns:
                id:           {copy: id, key: true}
                first_name:   first_name
                full_name:    {script: "first_name + ' ' + last_name"}
                created_at:   {variable: system_timestamp, when: [insert]}
                last_updated: {variable: system_timestamp}
                active:
                  - {const: true,  when: [insert, update]}
                  - {const: false, when: [delete]}
            """;

    final List<Problem> problems = new ArrayList<>();

    @TempDir
    Path folder;

    final FakeQueries queries = new FakeQueries();
    boolean othersAdd;

    final TableTransform.Context context = new TableTransform.Context(
            "hq",
            "north",
            "public",
            "shop",
            Clock.fixed(Instant.parse("2024-03-30T23:30:59.123456789Z"), ZoneOffset.ofHours(9)),
            () -> "Jefe".getBytes(UTF_8),
            queries,
            queries,
            () -> new TableTransform.Context.Batch(41, Instant.EPOCH),
            table -> othersAdd,
            column -> ColumnLimit.NONE,
            false,
            name -> EventTraits.NONE);

    List<Mapping> mappings(Table source, String into, String... key) {
        List<IntoSettings> items = into.isEmpty()
                ? List.of()
                : read(
                        into,
                        root -> root.list().stream()
                                .map(item -> IntoSettings.read(item, List.of(), (read, section) -> read))
                                .toList());
        return Mapping.of(
                source,
                new MappingSettings(List.of(key), items, null, MappingSettings.Side.SOURCE, START),
                problems::add);
    }

    /** From a whole entry of {@code tables}. */
    List<Mapping> entry(Table source, String entry) {
        return Mapping.of(
                source,
                read(
                        entry,
                        root -> MappingSettings.read(
                                root.section(Shape.Keys.of("", "", MappingSettings.keys(List.of()))),
                                MappingSettings.Side.SOURCE,
                                START,
                                List.of(),
                                (into, section) -> into)),
                problems::add);
    }

    private <T> T read(String yaml, Function<Setting, T> reader) {
        try {
            return ConfigFile.open(Files.writeString(folder.resolve("rowcast.yaml"), yaml))
                    .read(Map.of(), reader);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    List<Table> wanted(List<Mapping> mappings) {
        return TargetSchema.wanted(mappings, context, problems::add);
    }

    /** Binds to the table that would be created. */
    List<TableTransform> bindAll(List<Mapping> mappings) {
        return mappings.isEmpty()
                ? List.of()
                : TableTransform.bindAll(mappings, wanted(mappings).get(0), context, problems::add);
    }

    TableTransform bind(List<Mapping> mappings) {
        List<TableTransform> bound = bindAll(mappings);
        assertThat(problems).isEmpty();
        return bound.get(0);
    }

    TableTransform bind(Table source, String into) {
        return bind(mappings(source, into));
    }

    Optional<TableTransform> bind(Mapping mapping, Table target) {
        return TableTransform.bindAll(List.of(mapping), target, context, problems::add).stream()
                .findFirst();
    }

    static List<Mapping> both(List<Mapping> first, List<Mapping> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** From fields between bars, with NULL as nothing. */
    static Row row(String fields) {
        return Row.of(Stream.of(fields.split("\\|", -1))
                .map(field -> field.isEmpty() ? null : field)
                .toArray(String[]::new));
    }

    /** The writes of a change, given as its old and new row. An unset field is shown as _, and NULL as ~. */
    static String of(TableTransform transform, String before, String after) {
        return shown(transform, change(transform.mapping().source(), before, after))
                .replace("\\U", "_")
                .replace("\\N", "~");
    }

    static Change change(Table table, String before, String after) {
        if (before == null) {
            return after == null ? new Change.Truncate(table) : new Change.Insert(table, row(after));
        }
        return after == null
                ? new Change.Delete(table, row(before))
                : new Change.Update(table, row(before), row(after));
    }

    static Table table(String name, List<String> key, Column... columns) {
        return new Table(TableName.of(name), "postgresql", List.of(columns), key, List.of(), List.of());
    }

    static List<Write> writes(TableTransform transform, Change change) {
        List<Write> writes = new ArrayList<>();
        transform.apply(change, writes::add);
        return writes;
    }

    /** The writes in short, as {@code Update 7|\U -> 7|Ada}. */
    static String shown(TableTransform transform, Change change) {
        return writes(transform, change).stream()
                .map(write -> write.toString()
                        .replaceAll("\\[destination=\\w+|]$", "")
                        .replace("where=null", "where=all")
                        .replaceFirst(", (before|after|where)=", " ")
                        .replace(", after=", " -> ")
                        .replace('\t', '|'))
                .collect(joining("; "));
    }
}
