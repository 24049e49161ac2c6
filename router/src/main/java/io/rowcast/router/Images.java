package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import org.jspecify.annotations.Nullable;

/** A change's rows: the one that it ends and the one that it begins. */
final class Images {
    private Images() {}

    static @Nullable Row before(Change change) {
        if (change instanceof Change.Update update) {
            return update.before();
        }
        return change instanceof Change.Delete delete ? delete.before() : null;
    }

    static @Nullable Row after(Change change) {
        if (change instanceof Change.Update update) {
            return update.after();
        }
        return change instanceof Change.Insert insert ? insert.after() : null;
    }
}
