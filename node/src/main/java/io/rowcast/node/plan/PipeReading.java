package io.rowcast.node.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.type.ColumnType;
import io.rowcast.database.Database;
import io.rowcast.database.TargetLink;
import io.rowcast.kafka.event.RowShape;
import io.rowcast.kafka.intake.Reading;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.transform.Copy;
import io.rowcast.transform.MappingSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A pipe and one of its targets, as topics in Debezium's format need to know them. */
record PipeReading(PipeSettings pipe, Supplier<TargetLink> target) implements Reading {
    private static final String USUAL_SCHEMA = "public";

    /** The one schema that the pipe names, unless the target has tables in one of that name. */
    @Override
    public String ownSchema() {
        Set<String> named = pipe.tables().tables().stream()
                .map(item -> item.pattern().text())
                .map(text -> text.contains(".") ? text.substring(0, text.indexOf('.')) : USUAL_SCHEMA)
                .collect(toSet());
        String only = named.size() == 1 ? named.iterator().next() : USUAL_SCHEMA;
        boolean kept = only.equalsIgnoreCase(USUAL_SCHEMA)
                || only.contains("*")
                || target.get().tableNames().stream()
                        .anyMatch(table -> table.schema().equals(only));
        return kept ? USUAL_SCHEMA : only;
    }

    @Override
    public Set<TableName> select(Collection<TableName> tables, String ownSchema) {
        return pipe.tables().resolve(tables, ownSchema, problem -> {}).keySet();
    }

    @Override
    public List<String> unmatched(Collection<TableName> tables, String ownSchema) {
        return pipe.tables().unmatched(tables, ownSchema).stream()
                .map(item -> item.pattern().text())
                .toList();
    }

    @Override
    public boolean startsAtEnd() {
        return pipe.load() == PipeSettings.Load.NONE;
    }

    @Override
    public boolean parks() {
        return pipe.onError() == PipeSettings.OnError.PARK;
    }

    @Override
    public RowShape.Targets targets(TableName table, String ownSchema) {
        MappingSettings rules = requireNonNull(pipe.tables()
                        .resolve(List.of(table), ownSchema, problem -> {})
                        .get(table))
                .mapping();
        TargetLink link = target.get();
        List<TableName> present = link.tableNames();
        Map<TableName, Table> existing = new HashMap<>();
        for (TableName wanted : Copy.tables(table, rules)) {
            Names.find(link.localName(wanted).toString(), present, TableName::toString)
                    .map(name -> link.describe(List.of(name)).get(name))
                    .ifPresent(found -> existing.put(wanted, found));
        }
        return new Columns(pipe, link, table, rules, existing);
    }

    /** {@code existing} is by the names that the rules give. */
    private record Columns(
            PipeSettings pipe, TargetLink link, TableName table, MappingSettings rules, Map<TableName, Table> existing)
            implements RowShape.Targets {
        private Optional<ColumnType> stated(String field) {
            return Copy.of(table, rules, field).stream()
                    .map(Copy::stated)
                    .filter(Objects::nonNull)
                    .findFirst();
        }

        @Override
        public Optional<ColumnType> typeOf(String field) {
            return stated(field)
                    .or(() -> Copy.of(table, rules, field).stream()
                            .flatMap(copy -> Stream.ofNullable(existing.get(copy.table()))
                                    .flatMap(
                                            found -> Names.find(copy.column(), found.columns(), Column::name).stream()))
                            .map(Column::type)
                            .findFirst());
        }

        @Override
        public boolean isStated(String field) {
            return stated(field).isPresent();
        }

        @Override
        public boolean holdsAny(String field, Predicate<String> test) {
            return Copy.of(table, rules, field).stream().anyMatch(copy -> {
                Table found = existing.get(copy.table());
                return found != null
                        && link instanceof Database database
                        && Names.find(copy.column(), found.columns(), Column::name)
                                .filter(column -> holdsAny(database, found, column, test))
                                .isPresent();
            });
        }

        private static boolean holdsAny(Database database, Table table, Column column, Predicate<String> test) {
            try (RowReader reader = database.openReader();
                    RowReader.Scan rows = reader.scan(table, List.of(column))) {
                for (Row row = rows.next(); row != null; row = rows.next()) {
                    String text = row.fields().text(0);
                    if (text != null && test.test(text)) {
                        return true;
                    }
                }
                return false;
            }
        }

        @Override
        public void requireUnused(String field) {
            for (Copy copy : Copy.of(table, rules, field)) {
                boolean hasTable = existing.containsKey(copy.table());
                if (!hasTable || pipe.onSchemaChange() == PipeSettings.OnSchemaChange.ADD) {
                    throw RowcastException.setup(List.of(rules.location()
                            .problem(
                                    "the events of table " + table + " have no schema, and the target has no "
                                            + (hasTable ? "column " + copy.column() + " in " : "") + "table "
                                            + copy.table()
                                            + " to tell the type of their column " + field,
                                    (hasTable ? "add the column" : "create the table")
                                            + " with the source's types, or give the column's rule a `type`;"
                                            + " or publish with schemas, and read with `format: debezium`")));
                }
            }
        }
    }
}
