package io.rowcast.testkit;

import java.io.PrintWriter;
import java.util.Map;

/**
 * The program under test.
 *
 * @param mainClass runs it in a JVM of its own
 * @param entry runs it in this JVM
 */
public record Program(String mainClass, Entry entry) {
    /** Runs one command and gives its exit status. Interrupting the thread stops {@code run}. */
    @FunctionalInterface
    public interface Entry {
        int run(String[] arguments, Map<String, String> environment, PrintWriter out, PrintWriter err);
    }
}
