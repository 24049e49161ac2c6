package io.rowcast.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fresh {@link Harness}, and clears it away. */
public abstract class Scenario implements Harness {
    private final Program program;
    private final Engine sourceEngine;
    private final Engine targetEngine;
    private final List<Fixture> fixtures = new ArrayList<>();

    @TempDir
    protected Path folder;

    private Rowcast rowcast;

    protected Scenario(Program program, Engine sourceEngine, Engine targetEngine) {
        this.program = program;
        this.sourceEngine = sourceEngine;
        this.targetEngine = targetEngine;
    }

    /** The pipes' {@code capture} setting. */
    protected String capture() {
        return "trigger";
    }

    @BeforeEach
    protected void createDatabases() {
        rowcast = new Rowcast(program, folder, capture());
        add("source", sourceEngine);
        add("target", targetEngine);
        pipe("tables: ['*']");
    }

    @AfterEach
    protected void clearAway() {
        try {
            rowcast.close();
        } finally {
            fixtures.forEach(Fixture::close);
        }
    }

    protected Fixture add(String link, Engine engine) {
        Fixture fixture = engine.create(link, folder);
        fixtures.add(fixture);
        rowcast.link(link, fixture.settings(), fixture.environment());
        return fixture;
    }

    @Override
    public Fixture source() {
        return fixtures.get(0);
    }

    @Override
    public Fixture target() {
        return fixtures.get(1);
    }

    @Override
    public Fixture addTarget(String link) {
        return add(link, targetEngine);
    }

    @Override
    public Rowcast rowcast() {
        return rowcast;
    }
}
