package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.store.PartWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a row's passage from one audience to another into what each target must be told. */
record Outbox(PartWriter parts, Map<TableName, Long> idsInPipe) {
    /** For an insert {@code from} is nobody, and for a delete {@code to} is. */
    void change(Change change, Audience from, Audience to) {
        change(change, Images.before(change), from, to);
    }

    /** With the row that leaves {@code from}, which an insert may have too if its delete was lost. */
    void change(Change change, @Nullable Row before, Audience from, Audience to) {
        send(change.table(), before, from, Images.after(change), to, change);
    }

    /** A row that is itself unchanged, so that those it stays with hear nothing. */
    void move(Table table, Row row, Audience from, Audience to) {
        send(table, row, from, row, to, null);
    }

    void truncate(Change change) {
        change(change, Audience.EVERYONE, Audience.EVERYONE);
    }

    private void send(
            Table table,
            @Nullable Row before,
            Audience from,
            @Nullable Row after,
            Audience to,
            @Nullable Change staying) {
        Long id = idsInPipe.get(table.name());
        if (id == null) {
            return;
        }
        Change leaving = before == null ? null : new Change.Delete(table, before, staying instanceof Change.Insert);
        Change entering = after == null ? null : new Change.Insert(table, after);
        if (from.isEveryone()) {
            parts.step(id, to.isEveryone() ? staying : leaving);
        } else {
            parts.step(id, to.isEveryone() ? entering : null);
        }
        for (String target : from.ids()) {
            parts.give(target, id, to.includes(target) ? staying : leaving);
        }
        for (String target : to.ids()) {
            if (!from.ids().contains(target)) {
                parts.give(target, id, from.isEveryone() ? staying : entering);
            }
        }
    }
}
