package io.rowcast.database.postgresql;

import io.rowcast.core.Column;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.Widening;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Compares captured tables with their marks, in a drain's snapshot. */
final class Inspection {
    /** A row's transaction id wraps around, so only ids this close together are compared. */
    private static final long COMPARABLE_TRANSACTIONS = 1L << 30;

    private final Server server;
    private final Connection connection;
    private final CurrentShapes shapes;
    private final Checkpoint from;
    private final Checkpoint to;
    private final Map<TableName, String> breaks = new LinkedHashMap<>();
    private final Map<TableName, Table> grown = new LinkedHashMap<>();

    /** For the tables whose enums have gained labels. */
    private final Map<TableName, EnumLabels> relabelled = new HashMap<>();

    /** A captured table, with the shape that its mark holds. */
    record Marked(Table table, TableShape shape) {}

    /** A table whose changes can be trusted. {@code table} is what {@code former} has grown to. */
    record Intact(Table former, Table table, TableShape before, TableShape now) {}

    Inspection(Server server, Connection connection, CurrentShapes shapes, Checkpoint from, Checkpoint to) {
        this.server = server;
        this.connection = connection;
        this.shapes = shapes;
        this.from = from;
        this.to = to;
    }

    /** Gives the intact tables, and notes why the others are not. */
    List<Intact> compare(List<Marked> marked) throws SQLException {
        Map<Long, TableShape> current = shapes.read(
                connection,
                marked.stream().map(each -> each.shape().root().oid()).toList());
        List<Intact> intact = new ArrayList<>();
        for (Marked each : marked) {
            Table former = each.table();
            TableShape now = current.get(each.shape().root().oid());
            Optional<String> reason = now == null ? Optional.of("it was dropped") : breakOf(former, each.shape(), now);
            if (reason.isPresent()) {
                breakTable(former.name(), reason.get());
            } else if (now != null) {
                intact.add(new Intact(former, grown.getOrDefault(former.name(), former), each.shape(), now));
            }
        }
        return intact;
    }

    Map<TableName, String> breaks() {
        return breaks;
    }

    Map<TableName, Table> grown() {
        return grown;
    }

    /** Passes changes on, and breaks the table of one that holds a label which its enum no longer has. */
    Consumer<ChangeLog.Recorded> checkingLabels(Consumer<ChangeLog.Recorded> receiver) {
        if (relabelled.isEmpty()) {
            return receiver;
        }
        return recorded -> {
            TableName name = recorded.change().table().name();
            EnumLabels labels = relabelled.get(name);
            if (labels == null || labels.admit(recorded.change())) {
                receiver.accept(recorded);
            } else {
                breakTable(name, TableShape.VALUES_CHANGED);
            }
        };
    }

    void breakTable(TableName name, String reason) {
        grown.remove(name);
        breaks.putIfAbsent(name, "table " + name + " of source " + server.link() + ": " + reason);
    }

    private Optional<String> breakOf(Table table, TableShape before, TableShape now) throws SQLException {
        if (now.equals(before)) {
            return Optional.empty();
        }
        Optional<String> reason = now.breakSince(before, shapes.watch());
        if (reason.isPresent()) {
            return reason;
        }
        boolean widerInteger = false;
        if (!now.root().layout().equals(before.root().layout())
                || !now.root().typeParts().equals(before.root().typeParts())) {
            Optional<Table> wider = growth(table, before.root(), now.root());
            if (wider.isEmpty()) {
                return Optional.of(TableShape.COLUMNS_CHANGED);
            }
            grown.put(table.name(), wider.get());
            if (!now.root().typeParts().equals(before.root().typeParts())) {
                relabelled.put(table.name(), EnumLabels.read(connection, wider.get()));
            }
            widerInteger = now.root().retypedSince(before.root()).stream()
                    .anyMatch(i -> table.columns().get(i).type() instanceof IntegerType);
        }
        for (TableShape.Part part : now.maybeRewrittenSince(before)) {
            // A wider integer always rewrites the rows, so the streams compare them afresh.
            if (!widerInteger && !keepsAnOldRow(part)) {
                return Optional.of("ALTER TABLE may have rewritten its rows");
            }
        }
        return Optional.empty();
    }

    /** The table with its added columns and wider types; empty if a type has changed in any other way. */
    private Optional<Table> growth(Table table, TableShape.Part before, TableShape.Part now) throws SQLException {
        Table described =
                new Catalog(server).describe(connection, List.of(table.name())).get(table.name());
        if (described == null || !described.columnNames().equals(now.columns())) {
            return Optional.empty();
        }
        List<Column> columns =
                new ArrayList<>(table.grownTo(described.columns()).columns());
        for (int position : now.retypedSince(before)) {
            Column wide = described.columns().get(position);
            if (!now.keepsBuiltInType(before, position)
                    || !Widening.holds(wide.type(), columns.get(position).type())) {
                return Optional.empty();
            }
            columns.set(position, columns.get(position).withTypeOf(wide));
        }
        return Optional.of(table.withColumns(List.copyOf(columns)));
    }

    /** ALTER TABLE stamps every row that it rewrites with its own transaction, and VACUUM FULL and CLUSTER do not. */
    private boolean keepsAnOldRow(TableShape.Part part) throws SQLException {
        return to.next() - from.oldest() < COMPARABLE_TRANSACTIONS
                && Sql.test(
                        connection,
                        "SELECT EXISTS (SELECT FROM ONLY %s WHERE age(xmin) > age('%s'::xid8::xid))"
                                .formatted(part.sql(), from.oldest()));
    }
}
