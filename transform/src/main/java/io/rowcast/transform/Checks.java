package io.rowcast.transform;

import io.rowcast.config.Location;
import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Passes problems on, once each, and remembers whether there were any. */
final class Checks {
    private final Consumer<Problem> problems;
    private final Set<Problem> told = new HashSet<>();

    Checks(Consumer<Problem> problems) {
        this.problems = problems;
    }

    void refuse(Location location, String what, String fix) {
        refuse(location.problem(what, fix));
    }

    void refuse(Problem problem) {
        if (told.add(problem)) {
            problems.accept(problem);
        }
    }

    boolean passed() {
        return told.isEmpty();
    }

    Optional<Column> sourceColumn(Table table, String name, Location location) {
        return column("source", table, name, location, "correct the name");
    }

    Optional<Column> targetColumn(Table table, String name, Location location) {
        return column("target", table, name, location, "add the column there, or list the right ones under `columns`");
    }

    private Optional<Column> column(String side, Table table, String name, Location location, String fix) {
        Optional<Column> column = Names.find(name, table.columns(), Column::name);
        if (column.isEmpty()) {
            String nearest = Names.nearest(name, table.columnNames())
                    .map(each -> "; the nearest is " + each)
                    .orElse("");
            refuse(location, side + " table " + table.name() + " has no column " + name + nearest, fix);
        }
        return column;
    }
}
