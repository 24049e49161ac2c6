package io.rowcast.testkit;

import java.nio.file.Path;

/** Makes empty databases of one kind. The conformance suite needs nothing else to run on a new engine. */
@FunctionalInterface
public interface Engine {
    Engine POSTGRESQL =
            (link, folder) -> new PostgresFixture(link, PostgresServer.shared().createDatabase());
    Engine MARIADB = (link, folder) -> new MariaFixture(link, MariaServer.shared(), folder);
    Engine SQLITE = (link, folder) -> new SqliteFixture(link, folder.resolve(link + ".db"));

    Fixture create(String link, Path folder);
}
