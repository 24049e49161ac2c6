package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.TableName;
import io.rowcast.database.Json;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.store.RowFile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Remembers the target columns that a stream has filled with no mask, so that a later mask can be held against them. */
final class ClearColumns {
    private final StreamPlan plan;
    private final RowFile file;

    /** A target column, and one of the source columns that it was made from. */
    private record Clear(String column, String sourceTable, String input) {}

    /** By the target table's name. */
    private record Stored(Map<String, Set<Clear>> tables) {}

    ClearColumns(StreamContext stream, StreamPlan plan) {
        this.plan = plan;
        this.file = stream.state().file(stream.id().toString(), "clear");
    }

    /** Takes note of the tables that this position shows to be filled, or about to be, by the present rules. */
    void note(Position position) {
        note(position.tables());
    }

    /** For a stream with no capture, whose position names no tables. */
    void noteAll() {
        note(plan.filled());
    }

    private void note(Map<TableName, Position.Filled> fillings) {
        Map<String, Set<Clear>> known = read();
        Map<String, Set<Clear>> tables = new HashMap<>(known);
        for (Destination destination : plan.destinations()) {
            Position.Filled now = requireNonNull(plan.filled().get(destination.name()));
            Position.Filled filled = fillings.get(destination.name());
            if (now.equals(filled)) {
                tables.put(destination.toString(), clear(destination));
            } else if (now.incomplete().equals(filled)) {
                tables.putIfAbsent(destination.toString(), clear(destination));
            }
        }
        if (!tables.equals(known)) {
            file.write(Json.write(new Stored(tables)), none -> {});
        }
    }

    /** For each table that has any, the columns that were made from what is now masked, and that get a hash or nothing. */
    Map<Destination, List<String>> newlyMasked() {
        Map<String, Set<Clear>> known = read();
        Map<Destination, List<String>> masked = new HashMap<>();
        plan.loadOrder().forEach((destination, legs) -> {
            List<String> stillClear =
                    clear(destination).stream().map(Clear::column).toList();
            List<String> columns = known.getOrDefault(destination.toString(), Set.of()).stream()
                    .filter(clear -> legs.stream().anyMatch(leg -> masks(leg, clear)))
                    .map(Clear::column)
                    .filter(column -> !stillClear.contains(column)
                            && destination.table().columnNames().contains(column))
                    .distinct()
                    .sorted()
                    .toList();
            if (!columns.isEmpty()) {
                masked.put(destination, columns);
            }
        });
        return masked;
    }

    private static boolean masks(StreamPlan.Leg leg, Clear clear) {
        return leg.source().name().toString().equals(clear.sourceTable())
                && leg.transform().mapping().maskedColumns().contains(clear.input());
    }

    private Set<Clear> clear(Destination destination) {
        Set<Clear> clear = new HashSet<>();
        for (StreamPlan.Leg leg : requireNonNull(plan.loadOrder().get(destination))) {
            String source = leg.source().name().toString();
            leg.transform()
                    .clearInputs()
                    .forEach((column, inputs) -> inputs.forEach(input -> clear.add(new Clear(column, source, input))));
        }
        return clear;
    }

    private Map<String, Set<Clear>> read() {
        return file.exists() ? Json.read(file.heading(), Stored.class).tables() : Map.of();
    }
}
