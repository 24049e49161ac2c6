package io.rowcast.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A short run with every engine and capture, so that its JVM loads the classes that most tests' JVMs need. */
final class Rehearsal implements AutoCloseable {
    private final Path folder;
    private final Rowcast rowcast;
    private final List<Fixture> fixtures = new ArrayList<>();
    private final List<Fixture> sources = new ArrayList<>();
    private final StringBuilder links = new StringBuilder("links:\n");
    private final StringBuilder pipes = new StringBuilder("pipes:\n");

    Rehearsal(Program program, Path folder) {
        this.folder = folder;
        this.rowcast = new Rowcast(program, folder, "trigger");
    }

    /** {@code java} gives the command line that runs the program with some arguments. */
    void perform(Function<List<String>, List<String>> java) {
        link("postgresql", Engine.POSTGRESQL);
        link("mariadb", Engine.MARIADB);
        link("sqlite", Engine.SQLITE);
        source(Engine.SQLITE, "trigger");
        for (String capture : List.of("trigger", "log")) {
            source(Engine.POSTGRESQL_WITH_LOG, capture);
            source(Engine.MARIADB_WITH_LOG, capture);
        }
        rowcast.configure(links.toString() + pipes);
        Jvm node = rowcast.spawn(java, "run");
        rowcast.awaitInStep();
        for (Fixture source : sources) {
            source.transaction(
                    "INSERT INTO %s VALUES (3, 'c')".formatted(source.link()),
                    "UPDATE %s SET v = 'd' WHERE id = 1".formatted(source.link()),
                    "DELETE FROM %s WHERE id = 2".formatted(source.link()));
        }
        rowcast.awaitInStep();
        node.terminate();
    }

    private Fixture link(String name, Engine engine) {
        Fixture fixture = engine.create(name, folder);
        fixtures.add(fixture);
        rowcast.link(name, fixture.settings(), fixture.environment());
        links.append("  %s: %s\n".formatted(name, fixture.settings()));
        return fixture;
    }

    private void source(Engine engine, String capture) {
        String name = "source" + sources.size();
        Fixture source = link(name, engine);
        sources.add(source);
        source.execute(
                "CREATE TABLE %s (id integer PRIMARY KEY, v varchar(200))".formatted(name),
                "INSERT INTO %s VALUES (1, 'a'), (2, 'b')".formatted(name));
        pipes.append("  %1$s: {from: %1$s, to: [postgresql, mariadb, sqlite], capture: %2$s, tables: ['*']}\n"
                .formatted(name, capture));
    }

    @Override
    public void close() {
        try {
            rowcast.close();
        } finally {
            fixtures.forEach(Fixture::close);
        }
    }
}
