package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Rowcast;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The node of a stored fixture: its folder, with two SQLite files in it, and a database on each server. */
abstract class StoredScenario {
    static final String FOLDER = "folder.zip";
    static final String POSTGRESQL = "postgresql.sql";
    static final String MARIADB = "mariadb.sql";

    /** Without the links to the servers, which differ each time. */
    static final String CONFIGURATION = "stored.yaml";

    private final List<Fixture> opened = new ArrayList<>();

    @TempDir
    Path folder;

    Rowcast rowcast;
    Fixture shop;
    Fixture mirror;
    Fixture postgres;
    Fixture maria;

    void open(String configuration) {
        shop = open("shop", Engine.SQLITE);
        mirror = open("mirror", Engine.SQLITE);
        postgres = open("postgres", Engine.POSTGRESQL);
        maria = open("maria", Engine.MARIADB);
        rowcast = new Rowcast(Product.PROGRAM, folder, "trigger");
        List.of(postgres, maria).forEach(server -> server.environment().forEach(rowcast::secret));
        rowcast.configure(
                configuration + "  postgres: %s\n  maria: %s\n".formatted(postgres.settings(), maria.settings()));
    }

    private Fixture open(String link, Engine engine) {
        opened.add(engine.create(link, folder));
        return opened.get(opened.size() - 1);
    }

    @AfterEach
    void clearAway() {
        opened.forEach(Fixture::close);
    }
}
