package io.rowcast.transform;

import static java.util.stream.Collectors.joining;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Location;
import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Index;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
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
import org.junit.jupiter.api.io.TempDir;

/** A customer table, and the steps from YAML to writes. */
abstract class Fixture {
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

    List<Mapping> mappings(Table source, String into, String... key) {
        try {
            Path file = Files.writeString(folder.resolve("rowcast.yaml"), into);
            List<IntoSettings> settings = into.isEmpty()
                    ? List.of()
                    : ConfigFile.read(
                            file,
                            Map.of(),
                            root -> root.list().stream().map(IntoSettings::read).toList());
            return Mapping.of(source, List.of(key), settings, new Location("rowcast.yaml", 1), problems::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Binds to the table that would be created. */
    TableTransform bind(Table source, String into) {
        List<Mapping> mappings = mappings(source, into);
        return bind(
                        mappings.get(0),
                        TargetSchema.wanted(mappings, problems::add).get(0))
                .orElseThrow();
    }

    Optional<TableTransform> bind(Mapping mapping, Table target) {
        Clock clock = Clock.fixed(Instant.parse("2024-03-30T23:30:59.123456789Z"), ZoneOffset.ofHours(9));
        return TableTransform.bind(
                mapping, target, new TableTransform.Context("hq", "north", "public", clock), problems::add);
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
