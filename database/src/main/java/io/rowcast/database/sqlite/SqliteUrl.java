package io.rowcast.database.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.RowcastException;
import io.rowcast.database.DatabaseSettings;
import java.net.URLDecoder;
import java.nio.file.Path;

/** Finds the file that a link's settings name. */
final class SqliteUrl {
    private static final String PREFIX = "jdbc:sqlite:";
    private static final String URI_PREFIX = "file:";

    private SqliteUrl() {}

    static Path path(DatabaseSettings settings) {
        String name = settings.url().substring(PREFIX.length());
        if (name.isBlank() || name.matches("(?s)(file:)?:\\w+:.*|.*[?&]mode=memory.*")) {
            throw RowcastException.setup(
                    settings + " names no file, and no other program could reach a database in memory",
                    "name a file, as in jdbc:sqlite:shop.db");
        }
        if (name.contains("?")) {
            throw RowcastException.setup(
                    settings + " has options in its url, and Rowcast sets SQLite's options itself",
                    "remove the ? and what follows it");
        }
        if (settings.schema() != null && !settings.schema().equals(SqliteDatabase.SCHEMA)) {
            throw RowcastException.setup(
                    settings + " names the schema " + settings.schema() + ", and SQLite has none",
                    "remove the link's schema");
        }
        try {
            String plain = name.startsWith(URI_PREFIX)
                    ? URLDecoder.decode(name.substring(URI_PREFIX.length()).replace("+", "%2B"), UTF_8)
                    : name;
            return settings.folder().resolve(plain).toAbsolutePath();
        } catch (IllegalArgumentException invalid) {
            throw RowcastException.setup(
                    settings + " has a url that is not a valid path", "name a file, as in jdbc:sqlite:shop.db");
        }
    }
}
