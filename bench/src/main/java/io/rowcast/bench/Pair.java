package io.rowcast.bench;

import io.rowcast.testkit.PostgresDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A source and a target database, each reached as the ordinary role that owns it. Closing drops both. */
record Pair(PostgresDatabase source, PostgresDatabase target) implements AutoCloseable {
    /** Fails unless psql finds the same rows at both ends. */
    void requireEqual(List<String> tables) {
        for (String table : tables) {
            CompletableFuture<String> other = CompletableFuture.supplyAsync(() -> digest(target, table));
            String expected = digest(source, table);
            String found = other.join();
            if (!found.equals(expected)) {
                throw new IllegalStateException(table + " differs: rows and hash are " + expected + " at the source, "
                        + found + " at the target");
            }
        }
    }

    private static String digest(PostgresDatabase database, String table) {
        return Psql.query(database, "SELECT count(*), sum(hashtextextended(t::text, 0)) FROM " + table + " t");
    }

    @Override
    public void close() {
        source.drop();
        target.drop();
    }
}
