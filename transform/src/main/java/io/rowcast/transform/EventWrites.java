package io.rowcast.transform;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Keeps keyed target rows in step with {@link Table#EVENTS events}.
 *
 * <p>An event may be a repeat, or the first that is left of its row, so it says how a row is and never whether the
 * target has it: whatever is whole is an upsert. Where the old row is only a key, every target row that it could have
 * made is taken to be there.
 */
final class EventWrites implements BiConsumer<Change, Output> {
    private final Destination destination;
    private final EventTraits events;
    private final Gate gate;
    private final Ownership ownership;
    private final Multiplier multiplier;
    private final Removals removals;
    private final RowMaker inserted;
    private final RowMaker changed;
    private final RowMaker found;
    private final RowMaker allFound;
    private final BitSet inputs;
    private final BitSet keyed = new BitSet();
    private final BitSet updated = new BitSet();
    private final List<Multiplier.Part> everyPart;
    private final boolean queried;
    private final boolean partsVary;
    private final boolean hasInsertOnly;

    EventWrites(Binding binding, TableWriters table, Destination destination, RowMakers makers, Input nothing) {
        this.destination = destination;
        events = table.events(binding);
        gate = new Gate(binding.plan());
        ownership = new Ownership(binding, destination, makers);
        multiplier = makers.multiplier();
        removals = new Removals(binding, table, destination, makers, nothing);
        inserted = makers.inserted();
        changed = makers.changed();
        found = makers.found(true);
        allFound = makers.found(false);
        inputs = makers.inputs();
        Mapping mapping = binding.mapping();
        IntStream.of(mapping.source().positions(mapping.sourceKey())).forEach(keyed::set);
        queried = !destination.traits().multiplied().isEmpty();
        partsVary = queried || !binding.plan().columnsToRows().isEmpty();
        IntStream.of(destination
                        .positions(binding.names(column -> column.on(Dml.UPDATE).isPresent()))
                        .orElseThrow())
                .forEach(updated::set);
        hasInsertOnly = updated.cardinality() < binding.written().size();
        everyPart = binding.names(PlannedColumn::multiplies).stream()
                .flatMap(name -> table.constants(binding, name).stream())
                .map(label -> new Multiplier.Part(label, null))
                .toList();
    }

    @Override
    public void accept(Change change, Output output) {
        if (change instanceof Change.Insert insert) {
            Input row = output.input(insert.after(), null);
            boolean admitted = gate.admits(row);
            boolean written = admitted && !gate.skips(row, Dml.INSERT);
            if (!admitted || (written && partsVary)) {
                events.displacedBy(insert)
                        .filter(old -> !gate.skips(output.input(old, old), Dml.DELETE))
                        .ifPresent(old -> delete(old, output));
            }
            if (written) {
                ownership.require(row);
                insert(insert.after(), multiplier.partsOf(insert.after()).values(), output);
            }
        } else if (change instanceof Change.Update update) {
            update(withKey(update.before(), update.after()), update.after(), output);
        } else if (change instanceof Change.Delete delete) {
            Input old = output.input(delete.before(), delete.before());
            if (mayBeThere(old) && !gate.skips(old, Dml.DELETE)) {
                delete(delete.before(), output);
            }
        } else {
            removals.truncate(output);
        }
    }

    /** An event with no old row at all has kept the key that the pipe names. */
    private Row withKey(Row before, Row after) {
        if (!before.isPartial() || !before.unset().intersects(keyed)) {
            return before;
        }
        Fields old = before.fields();
        Fields now = after.fields();
        RowBuilder row = new RowBuilder();
        for (int at = 0; at < old.count(); at++) {
            row.copy(keyed.get(at) && !old.isSet(at) ? now : old, at);
        }
        return row.build();
    }

    private boolean mayBeThere(Input old) {
        return requireNonNull(old.row()).isPartial() || (gate.admits(old) && ownership.holds(old));
    }

    private void update(Row before, Row after, Output output) {
        Input row = output.input(after, before);
        boolean was = mayBeThere(row.former());
        if (!gate.admits(row)) {
            if (was) {
                delete(before, output);
            }
        } else if (!gate.skips(row, was ? Dml.UPDATE : Dml.INSERT)) {
            ownership.require(row);
            if (!was) {
                insert(after, multiplier.partsOf(after).values(), output);
            } else if (partsVary
                    && (before.isPartial() || !allFound.make(row.former()).equals(allFound.make(row)))) {
                delete(before, output);
                insert(after, multiplier.partsOf(after).values(), output);
            } else {
                updateParts(before, after, output);
            }
        }
    }

    private void updateParts(Row before, Row after, Output output) {
        Map<String, Multiplier.Part> parts = multiplier.partsOf(after);
        Map<String, Multiplier.Part> gone = new LinkedHashMap<>(multiplier.partsOf(before));
        gone.keySet().removeAll(parts.keySet());
        gone.values().forEach(part -> removals.one(output.input(before, before, part), output));
        boolean lacking = after.isPartial() && after.unset().intersects(inputs);
        for (Multiplier.Part part : parts.values()) {
            Input row = output.input(after, before, part);
            Row key = found.make(row.former());
            Row values = changed.make(row);
            if (lacking) {
                output.add(new Write.Update(destination, key, values.over(found.make(row))));
            } else if (!key.equals(destination.identityAlone(values))) {
                removals.moved(row.former(), output);
                insert(after, List.of(part), output);
            } else {
                // Should the row be missing, it also needs what only inserts write.
                output.add(new Write.Upsert(destination, hasInsertOnly ? values.over(insertOnly(row)) : values));
            }
        }
    }

    private Row insertOnly(Input row) {
        return destination.keep(inserted.make(row), at -> !updated.get(at));
    }

    private void insert(Row row, Collection<Multiplier.Part> parts, Output output) {
        parts.forEach(part -> output.add(new Write.Upsert(destination, inserted.make(output.input(row, null, part)))));
    }

    private void delete(Row row, Output output) {
        if (queried) {
            removals.allOf(output.input(row, row), output);
        } else {
            (row.isPartial() && partsVary ? everyPart : multiplier.partsOf(row).values())
                    .forEach(part -> removals.one(output.input(row, row, part), output));
        }
    }
}
