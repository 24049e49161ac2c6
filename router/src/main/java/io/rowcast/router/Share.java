package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import io.rowcast.store.RouteFile;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Tells which rows of a cut belong to one external id. One thread uses it at a time. */
public final class Share implements AutoCloseable {
    private final Routes routes;
    private final String externalId;
    private final RouteFile.Snapshot snapshot;
    private final Audiences audiences;

    Share(Routes routes, String externalId, RouteFile.Snapshot snapshot) {
        this.routes = routes;
        this.externalId = externalId;
        this.snapshot = snapshot;
        this.audiences = new Audiences(snapshot.shadow(), Set.of(externalId));
    }

    /** Sends every row of the table, which may lack the last columns, with whether it is in the share. */
    public void scan(Table table, RowReader cut, BiConsumer<Row, Boolean> receiver) {
        Rule rule = routes.rule(table.name());
        BiFunction<RowQuery, Row, Audience> remembered = (query, row) -> audiences
                .remembered(rule, row)
                .orElseThrow(() ->
                        RowcastException.broken("the router has not seen a row that table " + table.name() + " holds"));
        Consumer<Row> sort = row -> receiver.accept(
                row.withWidth(table.columns().size()),
                audiences.of(rule, row, remembered).includes(externalId));
        if (rule.selector() instanceof Rule.Linked linked && linked.columns().asksSource()) {
            Answers answers = new Answers(routes, false, change -> sort.accept(((Change.Insert) change).after()));
            cut.forEach(rule.table(), row -> answers.add(new Change.Insert(rule.table(), row)));
            answers.flush();
        } else {
            cut.forEach(rule.table(), sort);
        }
    }

    /**
     * A reader that has all the table's rows in the share, and perhaps few others. A table is otherwise read whole once for
     * each target.
     */
    public RowReader candidates(Table table, Snapshot cut) {
        // A source's own equality finds at least the texts and whole numbers that are spelt like the id.
        return routes.rule(table.name()).selector() instanceof Rule.Local local
                        && local.naming() != null
                        && ((local.naming().type() instanceof TextType text && !text.padded())
                                || local.naming().type() instanceof IntegerType)
                ? cut.only(new Snapshot.Among(List.of(local.naming()), List.of(Row.of(externalId))))
                : cut;
    }

    @Override
    public void close() {
        snapshot.close();
    }
}
