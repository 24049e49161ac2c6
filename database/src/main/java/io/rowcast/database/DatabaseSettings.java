package io.rowcast.database;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one database.
 *
 * @param link the link's name, for messages
 * @param folder where a relative path in the URL starts
 */
public record DatabaseSettings(
        String link,
        String url,
        @Nullable String user,
        @Nullable String password,
        @Nullable String schema,
        Path folder) {
    /** Leaves out the URL and the password, either of which may hold a secret. */
    @Override
    public String toString() {
        return "link " + link;
    }
}
