package io.rowcast.core;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Work on a thread of its own. Waiting for it cannot be interrupted, since it may be using the waiter's connection. */
public final class Background<T> {
    private final CompletableFuture<T> result;

    public Background(String name, Supplier<T> work) {
        result = CompletableFuture.supplyAsync(work, task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Gives the work's result, or throws what it threw. */
    public T await() {
        try {
            return result.join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof Error error) {
                throw error;
            }
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    /** Waits for work whose result is no longer wanted, nor its failure. */
    public void discard() {
        result.handle((unused, failure) -> true).join();
    }
}
