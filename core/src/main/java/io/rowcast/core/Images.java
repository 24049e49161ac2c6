package io.rowcast.core;

import org.jspecify.annotations.Nullable;

/** A change's rows: the one that it ends and the one that it begins. */
public final class Images {
    private Images() {}

    public static @Nullable Row before(Change change) {
        if (change instanceof Change.Update update) {
            return update.before();
        }
        return change instanceof Change.Delete delete ? delete.before() : null;
    }

    public static @Nullable Row after(Change change) {
        if (change instanceof Change.Update update) {
            return update.after();
        }
        return change instanceof Change.Insert insert ? insert.after() : null;
    }
}
