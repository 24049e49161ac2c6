package io.rowcast.transform;

import io.rowcast.core.Destination;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Table;
import io.rowcast.core.Traits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The mappings of one stream into one target table, and how they divide it.
 *
 * <p>Two mappings whose keys hold different constants never meet in a row. Any other two are partners: they merge
 * into the same rows, and each owns the columns that it writes.
 */
final class TableWriters {
    private final List<Binding> bindings;
    private final Table target;
    private final TableTransform.Context context;
    private final Checks checks;

    TableWriters(List<Binding> bindings, Table target, TableTransform.Context context, Checks checks) {
        this.bindings = bindings;
        this.target = target;
        this.context = context;
        this.checks = checks;
    }

    /** A row must be made by a mapping that gives it every required column, so those come first. */
    List<Binding> inLoadOrder() {
        return bindings.stream()
                .sorted(Comparator.comparing(binding -> !binding.lacking().isEmpty()))
                .toList();
    }

    void check() {
        bindings.forEach(Binding::checkKey);
        bindings.forEach(binding -> EventKeys.check(binding, events(binding)));
        if (takesEvents()) {
            bindings.forEach(binding -> WholeRows.check(binding, this));
        }
        for (int at = 0; at < bindings.size() && checks.passed(); at++) {
            Binding binding = bindings.get(at);
            bindings.subList(0, at).forEach(earlier -> checkPair(earlier, binding));
        }
        // After a clash between mappings, the rest would only be its symptoms.
        if (checks.passed() || !isShared()) {
            bindings.forEach(this::checkRemoval);
            bindings.stream()
                    .filter(binding -> partners(binding).stream()
                            .noneMatch(partner -> partner.lacking().isEmpty()))
                    .forEach(Binding::refuseLacking);
        }
    }

    Destination destination(Map<String, String> share) {
        List<String> repeatable =
                union(binding -> binding.names(column -> column.repeatable().isPresent()));
        repeatable.removeAll(
                union(binding -> binding.names(column -> column.repeatable().isEmpty())));
        List<String> insertOnly =
                union(binding -> binding.names(column -> column.on(Dml.INSERT).isPresent()));
        insertOnly.removeAll(
                union(binding -> binding.names(column -> column.on(Dml.UPDATE).isPresent())));
        boolean unordered = bindings.get(0).mapping().source().comesAsEvents();
        if (unordered) {
            // An event does not say whether its row is new, and one that comes back must lose its mark.
            insertOnly.removeAll(union(
                    binding -> binding.names(column -> column.onSoftDelete().isPresent())));
        }
        boolean releases = bindings.stream().anyMatch(binding -> removal(binding) == Removal.RELEASE);
        Traits.Filling filling =
                bindings.stream().anyMatch(this::merges) ? Traits.Filling.MERGED : Traits.Filling.COMPARED;
        Traits traits = new Traits(
                share,
                union(binding -> binding.names(PlannedColumn::adds)),
                union(TableWriters::queried),
                releases ? union(binding -> merges(binding) ? owned(binding) : List.of()) : List.of(),
                adds() || bindings.get(0).mapping().into().audit() ? Traits.Filling.ACCUMULATED : filling,
                unordered,
                bindings.stream().map(this::events).reduce(EventTraits.NONE, EventTraits::or),
                unordered && bindings.stream().anyMatch(binding -> removal(binding) != Removal.DELETE));
        return new Destination(
                target,
                union(binding -> binding.names(column -> true)),
                bindings.get(0).key(),
                repeatable,
                traits,
                insertOnly);
    }

    EventTraits events(Binding binding) {
        return context.events().apply(binding.mapping().source().name());
    }

    boolean takesEvents() {
        return context.takesEvents();
    }

    boolean isShared() {
        return bindings.size() > 1;
    }

    boolean merges(Binding binding) {
        return !partners(binding).isEmpty();
    }

    /** Whether a partner's delete removes the rows that this mapping has a part in. */
    boolean isSubordinate(Binding binding) {
        return removal(binding) != Removal.DELETE
                && partners(binding).stream().anyMatch(partner -> removal(partner) == Removal.DELETE);
    }

    /** Whether anything but this mapping has a part in the sums of its rows. */
    boolean sharesSums(Binding binding) {
        return merges(binding)
                || (binding.shareColumn().isEmpty() && context.addedToByOthers().test(target.name()));
    }

    /** The columns, beside the key, that no partner writes. */
    List<String> owned(Binding binding) {
        List<String> names = new ArrayList<>(binding.written().keySet());
        names.removeAll(binding.key());
        partners(binding).forEach(partner -> names.removeAll(partner.written().keySet()));
        return names;
    }

    Removal removal(Binding binding) {
        Mapping mapping = binding.mapping();
        if (mapping.into().onDelete() == IntoSettings.OnDelete.IGNORE) {
            return Removal.IGNORE;
        } else if (mapping.into().onDelete() == IntoSettings.OnDelete.UPDATE) {
            boolean hasDeleteRules = !binding.names(column -> column.onSoftDelete()
                            .filter(value -> !(value instanceof Value.Named named
                                    && named.variable().isTime()))
                            .isPresent())
                    .isEmpty();
            return merges(binding) && !hasDeleteRules ? Removal.CLEAR : Removal.MARK;
        } else if (binding.plan().adds()) {
            boolean oneRowEach = !mapping.sourceKey().isEmpty()
                    && binding.plan()
                            .copiesOf(mapping.sourceKey())
                            .filter(binding.plan().key()::containsAll)
                            .isPresent();
            return oneRowEach && !sharesSums(binding) ? Removal.DELETE : Removal.SUBTRACT;
        } else if (partners(binding).stream()
                        .allMatch(partner -> partner.mapping().into().keepsDeletedRows())
                || owned(binding).stream().anyMatch(name -> !target.column(name).nullable())) {
            return Removal.DELETE;
        }
        // A sum never goes back to NULL, so a row that has one is never free.
        return adds() ? Removal.CLEAR : Removal.RELEASE;
    }

    /** The values that a column takes in all of a mapping's rows; empty if they depend on the rows. */
    List<Object> constants(Binding binding, String name) {
        Value value = Optional.ofNullable(binding.written().get(name))
                .filter(PlannedColumn::canBeKey)
                .flatMap(PlannedColumn::repeatable)
                .orElse(null);
        Object constant = null;
        if (value instanceof Value.Labelled labelled) {
            return labelled.labels();
        } else if (value instanceof Value.Fixed fixed) {
            constant = fixed.value();
        } else if (value instanceof Value.Named named) {
            constant = named.variable().constant(binding.mapping().source().name(), context);
        }
        return constant == null ? List.of() : List.of(constant);
    }

    private boolean adds() {
        return bindings.stream().anyMatch(binding -> binding.plan().adds());
    }

    private List<Binding> partners(Binding binding) {
        return bindings.stream()
                .filter(other ->
                        !other.equals(binding) && !binding.mapping().into().audit() && !areApart(binding, other))
                .toList();
    }

    private boolean areApart(Binding one, Binding other) {
        return one.identity().stream().anyMatch(name -> {
            List<String> mine =
                    constants(one, name).stream().map(Kinds::canonical).toList();
            List<String> theirs =
                    constants(other, name).stream().map(Kinds::canonical).toList();
            return !mine.isEmpty() && !theirs.isEmpty() && Collections.disjoint(mine, theirs);
        });
    }

    private void checkPair(Binding first, Binding second) {
        String both = "target table " + target.name() + " is written from "
                + first.mapping().source().name() + " ("
                + first.mapping().into().location() + ") and from "
                + second.mapping().source().name();
        String apart = "give each a different `const` with `key: true`, or a table of its own";
        if (first.mapping().into().audit() != second.mapping().into().audit()) {
            second.refuse(both + ", and only one of them is an audit", "give the audit a table of its own");
        } else if (!first.shareColumn().equals(second.shareColumn())) {
            second.refuse(both + ", with different shares", "give both the same `origin_column` or `owner_column`");
        } else if (first.mapping().into().audit()) {
            return;
        } else if (first.key().isEmpty() != second.key().isEmpty()
                || !Set.copyOf(first.identity()).equals(Set.copyOf(second.identity()))) {
            second.refuse(
                    both + ", which find their rows by different columns: " + first.identity() + " and "
                            + second.identity(),
                    "mark the same target columns with `key: true` in both");
        } else if (!areApart(first, second) && first.key().isEmpty()) {
            second.refuse(
                    both + ", and no key says which rows to merge",
                    "mark the key, or tell them apart by a `const` column");
        } else if (!areApart(first, second)
                && !(queried(first).isEmpty() && queried(second).isEmpty())) {
            second.refuse(both + ", and rows that a query multiplies cannot be merged", apart);
        } else if (union(TableWriters::queried).size() > 1) {
            second.refuse(both + ", and queries multiply it by different columns", "multiply by the same column");
        } else {
            second.written().forEach((name, column) -> {
                PlannedColumn rival = first.written().get(name);
                if (rival != null
                        && !second.key().contains(name)
                        && !mayBothWrite(rival, column, areApart(first, second))) {
                    checks.refuse(
                            column.location(),
                            both + ", and both would own its column " + name,
                            "write it from one, or make it `additive` in both; or, to keep their rows apart, " + apart);
                }
            });
        }
    }

    private static boolean mayBothWrite(PlannedColumn one, PlannedColumn other, boolean apart) {
        if (one.adds() || other.adds()) {
            return one.adds() && other.adds();
        }
        return apart || (!one.readsRow() && one.values().equals(other.values()));
    }

    private void checkRemoval(Binding binding) {
        boolean idle = switch (removal(binding)) {
            case MARK ->
                binding.names(column -> column.onSoftDelete().isPresent()).isEmpty();
            case CLEAR, RELEASE -> owned(binding).isEmpty();
            default -> false;
        };
        if (idle) {
            binding.refuse(
                    "a delete from " + binding.mapping().source().name() + " would change no column of "
                            + target.name(),
                    "add a rule such as {const: false, when: [delete]} with `on_delete: update`, or use `on_delete: ignore`");
        }
    }

    private static List<String> queried(Binding binding) {
        return binding.names(column -> column.values().get(Dml.INSERT) instanceof Value.Queried);
    }

    private List<String> union(Function<Binding, List<String>> names) {
        return bindings.stream()
                .map(names)
                .flatMap(List::stream)
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
