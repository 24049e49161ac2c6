package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.type.InvalidValueException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Decides which columns each kind of write sets, and builds the maker of its rows. */
final class RowMakers {
    private final Mapping mapping;
    private final Destination destination;
    private final List<PlannedColumn> columns;
    private final FieldWriters writers;
    private final Checks checks;
    private final BitSet identity = new BitSet();

    RowMakers(Mapping mapping, Binding binding, TableTransform.Context context, Checks checks) {
        this.mapping = mapping;
        this.destination = binding.destination();
        this.columns = binding.columns();
        this.writers = new FieldWriters(mapping.source(), context);
        this.checks = checks;
        IntStream.of(destination.identity()).forEach(identity::set);
    }

    Destination destination() {
        return destination;
    }

    /** Whether a source row is, byte for byte, the row that the target wants. */
    boolean passesThrough() {
        List<Column> source = mapping.source().columns();
        return source.size() == columns.size()
                && IntStream.range(0, source.size())
                        .allMatch(at -> columns.get(at).original().equals(Optional.of(source.get(at)))
                                && target(at)
                                        .type()
                                        .takesUnchanged(source.get(at).type()));
    }

    RowMaker inserted() {
        return maker(at -> {
            // A row that comes back loses what its soft delete wrote, where a fresh row would have had NULL.
            boolean cleared = columns.get(at).values().keySet().equals(Set.of(Dml.DELETE))
                    && target(at).nullable()
                    && target(at).expression() == null;
            return cleared ? FieldWriter.NULL : writer(at, columns.get(at).on(Dml.INSERT), Dml.INSERT);
        });
    }

    RowMaker updated() {
        return maker(at -> writer(at, columns.get(at).on(Dml.UPDATE), Dml.UPDATE));
    }

    /** Sets only the fields that find the row. */
    RowMaker found() {
        return maker(at -> identity.get(at) ? finder(at) : FieldWriter.UNSET);
    }

    RowMaker marked() {
        return maker(at -> identity.get(at) ? finder(at) : marker(at));
    }

    RowMaker allMarked() {
        return maker(this::marker);
    }

    /** A column whose soft delete needs the deleted row, which a truncate does not have. */
    Optional<PlannedColumn> obstacleToMarkingAll() {
        return columns.stream()
                .filter(column -> column.onSoftDelete().filter(Value::readsRow).isPresent())
                .findFirst();
    }

    private FieldWriter finder(int at) {
        return writer(at, columns.get(at).repeatable(), Dml.INSERT);
    }

    private FieldWriter marker(int at) {
        return mapping.into().onDelete() == IntoSettings.OnDelete.UPDATE
                ? writer(at, columns.get(at).onSoftDelete(), Dml.DELETE)
                : FieldWriter.UNSET;
    }

    private FieldWriter writer(int at, Optional<Value> value, Dml dml) {
        try {
            return value.map(given -> writers.of(given, dml, target(at))).orElse(FieldWriter.UNSET);
        } catch (InvalidValueException invalid) {
            checks.refuse(
                    columns.get(at).location(),
                    "the rule for column " + target(at).name() + " of target table " + destination.name() + " gives "
                            + invalid.getMessage(),
                    "change the rule, or the column's type");
            return FieldWriter.UNSET;
        }
    }

    private Column target(int at) {
        return destination.columns().get(at);
    }

    private RowMaker maker(IntFunction<FieldWriter> writerAt) {
        List<FieldWriter> fields =
                IntStream.range(0, columns.size()).mapToObj(writerAt).toList();
        return new RowMaker(mapping, destination, fields, writers.context().clock());
    }
}
