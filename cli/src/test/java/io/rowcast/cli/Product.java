package io.rowcast.cli;

import io.rowcast.testkit.Program;

/** The program, as the test kit drives it. */
final class Product {
    static final Program PROGRAM = new Program(Main.class.getName(), Main::run);

    private Product() {}
}
