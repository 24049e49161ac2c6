package io.rowcast.transform;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Hashing;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One source table on its way into one target table.
 *
 * @param sourceKey the source columns that identify a row, in the source's spelling; empty if there are none
 * @param side where its lookups run
 * @param tableMasks those of all the table's mappings, which messages and audit tables honour
 */
public record Mapping(
        Table source,
        List<String> sourceKey,
        IntoSettings into,
        TableName targetName,
        MappingSettings.@Nullable Share share,
        MappingSettings.Side side,
        Masks tableMasks) {

    /** The mappings of one source table, checked against its columns. One that has a problem is left out. */
    public static List<Mapping> of(Table source, MappingSettings settings, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        List<String> sourceKey = settings.key().isEmpty()
                ? source.key()
                : settings.key().stream()
                        .flatMap(name -> checks.sourceColumn(source, name, settings.location()).stream())
                        .map(Column::name)
                        .distinct()
                        .toList();
        List<IntoSettings> items =
                settings.into().isEmpty() ? List.of(IntoSettings.copyAll(null, settings.location())) : settings.into();
        Masks masks = Masks.of(source, items);
        List<Mapping> mappings = items.stream()
                .map(item -> new Mapping(
                        source,
                        sourceKey,
                        item,
                        targetName(source.name(), item),
                        settings.share(),
                        Objects.requireNonNullElse(item.side(), settings.side()),
                        masks))
                .filter(mapping -> Plan.of(mapping, problems).isPresent())
                .toList();
        return checks.passed() ? mappings : List.of();
    }

    /** The same rules, for another definition of the source table that has the same columns. */
    public Mapping from(Table other) {
        return new Mapping(other, sourceKey, into, targetName, share, side, tableMasks);
    }

    public Mapping renamed(TableName name) {
        return new Mapping(source, sourceKey, into, name, share, side, tableMasks);
    }

    /** Changes when the rules do, and not when their lines move. */
    public String fingerprint() {
        List<Object> parts = new ArrayList<>(List.of(
                source.name(),
                sourceKey,
                targetName.toString().toLowerCase(Locale.ROOT),
                share == null ? "" : share.added() + share.column(),
                side,
                into.copyOthers(),
                into.onInsert(),
                into.onDelete(),
                into.audit() ? tableMasks : ""));
        into.columns().stream()
                .sorted(Comparator.comparing(ColumnSettings::name))
                .forEach(column -> parts.add(List.of(column.name(), column.rules(), column.key(), column.fitting())));
        return Hashing.digest(parts.toString());
    }

    /** Changes when the rules for these target columns do. A plain copy counts the same however it is written. */
    public String fingerprint(List<String> targetColumns) {
        return targetColumns.stream()
                .map(name -> Names.find(name, into.columns(), ColumnSettings::name)
                        .map(column -> column.rules().get(Dml.INSERT))
                        .map(rule -> rule instanceof Rule.Copy copy
                                ? copy.column().toLowerCase(Locale.ROOT)
                                : rule.toString())
                        .orElse(name.toLowerCase(Locale.ROOT)))
                .collect(joining(","));
    }

    public boolean hashesAny(List<String> targetColumns) {
        return targetColumns.stream()
                .flatMap(name -> Names.find(name, into.columns(), ColumnSettings::name).stream())
                .anyMatch(column -> column.rules().get(Dml.INSERT) instanceof Rule.Hash);
    }

    /** The source columns that are hashed or removed. */
    public Set<String> maskedColumns() {
        return (into.audit() ? tableMasks : Masks.of(source, List.of(into))).all();
    }

    public boolean declaresShare() {
        return share != null;
    }

    /** Whether it adds to some column, and beside those and its key writes only times and constants. */
    public boolean onlyAdds() {
        return Plan.of(this, problem -> {})
                .filter(plan -> plan.adds()
                        && plan.columns().stream()
                                .allMatch(column -> column.adds()
                                        || !column.readsRow()
                                        || plan.key().contains(column)))
                .isPresent();
    }

    /** What tells a source row from the others: its key, what has travelled in the place of that, or else all of it. */
    public Row identify(Row row) {
        String standIn = standIn(row.fields());
        if (standIn != null) {
            return Row.of(standIn);
        }
        return sourceKey.isEmpty() ? lasting(row) : row.project(source.positions(sourceKey));
    }

    private @Nullable String standIn(Fields fields) {
        for (int at = 0; at < source.columns().size(); at++) {
            if (Carried.isMark(source.columns().get(at).name())) {
                return fields.text(at);
            }
        }
        return null;
    }

    /** A source row without what another node has added for one change, so that it equals the next change's old row. */
    private Row lasting(Row row) {
        List<Column> columns = source.columns();
        int[] kept = IntStream.range(0, columns.size())
                .filter(at -> !Carried.isOfChange(columns.get(at).name()))
                .toArray();
        return kept.length == columns.size() ? row : row.project(kept);
    }

    /** What the next change's old row has in common with this one. An event may have only the key. */
    public Row continued(Row row) {
        return source.comesAsEvents() ? identify(row) : lasting(row);
    }

    /** Some columns of a source row, with its hash for each value that has stayed at another node. */
    public Row valuesOf(List<String> columns, Row row) {
        Fields fields = row.fields();
        RowBuilder values = new RowBuilder();
        for (int position : source.positions(columns)) {
            values.copy(
                    fields,
                    fields.isNull(position)
                            ? Carried.find(this, Carried.ofHash(source.columns().get(position)))
                                    .map(Carried::position)
                                    .orElse(position)
                            : position);
        }
        return values.build();
    }

    /** Names a change for a message, by its table and key. A masked part of the key is shown as {@code ***}. */
    String describe(Change change) {
        if (change instanceof Change.Insert insert) {
            return describeRow(insert.after());
        } else if (change instanceof Change.Update update) {
            return describeRow(update.after());
        }
        return describeRow(change instanceof Change.Delete delete ? delete.before() : null);
    }

    String describeRow(@Nullable Row row) {
        if (row == null) {
            return "a truncate of table " + source.name();
        }
        Set<String> masked = tableMasks.all();
        Fields fields = row.fields();
        RowBuilder key = new RowBuilder();
        List<Column> columns = new ArrayList<>();
        for (int position : source.positions(sourceKey)) {
            Column column = source.columns().get(position);
            boolean hidden = masked.contains(column.name()) || (fields.isNull(position) && standIn(fields) != null);
            columns.add(hidden ? Column.of(column.name(), TextType.UNLIMITED, true) : column);
            key.add(hidden ? "***" : fields.text(position));
        }
        return Destination.describe(
                source.name(), columns, IntStream.range(0, columns.size()).toArray(), key.build());
    }

    public static TableName targetName(TableName source, IntoSettings item) {
        String typed = item.table();
        if (typed == null) {
            return item.audit() ? new TableName(source.schema(), source.name() + "_audit") : source;
        }
        int dot = typed.indexOf('.');
        return dot > 0 && dot < typed.length() - 1
                ? new TableName(typed.substring(0, dot), typed.substring(dot + 1))
                : TableName.of(typed);
    }
}
