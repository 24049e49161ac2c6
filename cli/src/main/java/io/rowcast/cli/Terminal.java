package io.rowcast.cli;

import java.io.PrintWriter;
import java.util.Map;

/**
 * What a command has around it.
 *
 * @param interactive whether a person is watching, so that a line may be redrawn
 */
record Terminal(Map<String, String> environment, PrintWriter out, PrintWriter err, boolean interactive) {
    ProgressBars progressBars() {
        return new ProgressBars(err, interactive, System::nanoTime);
    }
}
