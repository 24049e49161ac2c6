package io.rowcast.cli;

import io.rowcast.testkit.Program;
import java.io.PrintWriter;
import java.util.Map;

/** The program, as the test kit drives it. */
final class Product {
    private static final String MAIN = "io.rowcast.cli.Main";

    static final Program PROGRAM = new Program(MAIN, (arguments, environment, out, err) -> {
        try {
            return (int) Class.forName(MAIN)
                    .getDeclaredMethod("run", String[].class, Map.class, PrintWriter.class, PrintWriter.class)
                    .invoke(null, arguments, environment, out, err);
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("cannot run " + MAIN, failure);
        }
    });

    private Product() {}
}
