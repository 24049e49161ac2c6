package io.rowcast.database;

import io.rowcast.core.Row;
import io.rowcast.core.role.RowReader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A scan that lets go of its connection when it is closed, or fails to open. */
public record BorrowedScan(RowReader.Scan scan, Runnable release) implements RowReader.Scan {
    public static BorrowedScan open(Supplier<RowReader.Scan> opening, Runnable release) {
        try {
            return new BorrowedScan(opening.get(), release);
        } catch (RuntimeException failure) {
            release.run();
            throw failure;
        }
    }

    @Override
    public @Nullable Row next() {
        return scan.next();
    }

    @Override
    public void close() {
        try {
            scan.close();
        } finally {
            release.run();
        }
    }
}
