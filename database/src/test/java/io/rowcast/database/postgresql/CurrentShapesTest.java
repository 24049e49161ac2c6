package io.rowcast.database.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Sql;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CurrentShapesTest {
    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final Server server = new Server(
            new DatabaseSettings("shop", database.url(), database.user(), database.password(), null, Path.of("")),
            Optional.empty());
    private final String prefix = CaptureObjects.triggerPrefix(server);
    private Connection connection;
    private List<Long> roots;

    @BeforeEach
    void createTables() throws SQLException {
        connection = database.connect();
        run("""
                CREATE SCHEMA far;
                CREATE TYPE mood AS ENUM ('sad');
                CREATE TYPE inner_pair AS (a int);
                CREATE TYPE pair AS (inside inner_pair);
                CREATE DOMAIN pairs AS pair[];
                CREATE TABLE t (id int PRIMARY KEY, v varchar(5), n int DEFAULT 1, m mood, p pairs, g int GENERATED ALWAYS AS (id) STORED);
                CREATE TABLE far.whole (id int) PARTITION BY RANGE (id);
                CREATE TABLE first PARTITION OF far.whole FOR VALUES FROM (0) TO (10) PARTITION BY RANGE (id);
                CREATE TABLE loose (id int);
                CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER PREFIXrow AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION nothing()""");
        roots = Sql.list(connection, "SELECT unnest('{t, far.whole}'::regclass[])::oid", row -> row.getLong(1));
    }

    @AfterEach
    void dropDatabase() throws SQLException {
        connection.close();
        server.close();
        database.drop();
    }

    private void run(String statements) throws SQLException {
        Sql.execute(connection, statements.replace("PREFIX", prefix));
    }

    /** Each line alters a shape, and is run after the one before. */
    private void assertEachShows(Watch watch, String lines) throws SQLException {
        CurrentShapes shapes = new CurrentShapes(server, watch);
        Map<Long, TableShape> before = shapes.read(connection, roots);
        for (String line : lines.lines().toList()) {
            run(line);
            Map<Long, TableShape> after = shapes.read(connection, roots);
            assertThat(after)
                    .as(line)
                    .isNotEqualTo(before)
                    .isEqualTo(TableShape.read(connection, server, watch, roots));
            before = after;
        }
    }

    @Test
    void everyChangeToATableShows() throws SQLException {
        assertEachShows(Watch.TRIGGERS, """
                ALTER TABLE t RENAME v TO w
                ALTER TABLE t ALTER w TYPE varchar(9)
                ALTER TABLE t ALTER n SET DEFAULT 2
                ALTER TABLE t ALTER n DROP DEFAULT
                ALTER TABLE t ALTER n TYPE int USING n + 1
                ALTER TABLE t DROP w
                ALTER TABLE t ADD late int
                ALTER TABLE t ADD CONSTRAINT waits UNIQUE (late) DEFERRABLE
                ALTER TABLE t DROP CONSTRAINT waits
                ALTER TABLE t DISABLE TRIGGER PREFIXrow; ALTER TABLE t ENABLE TRIGGER PREFIXrow
                DROP TRIGGER PREFIXrow ON t
                ALTER TYPE mood ADD VALUE 'glad'
                ALTER TYPE mood RENAME VALUE 'sad' TO 'low'
                ALTER TYPE inner_pair ADD ATTRIBUTE b int
                CREATE TYPE newer AS (); ALTER TYPE inner_pair ADD ATTRIBUTE c newer
                ALTER TYPE newer ADD ATTRIBUTE a int
                ALTER TYPE newer DROP ATTRIBUTE a
                TRUNCATE t
                VACUUM FULL t
                ALTER TABLE t SET UNLOGGED
                ALTER TABLE t RENAME TO u
                ALTER TABLE u SET SCHEMA far
                ALTER SCHEMA far RENAME TO near
                ALTER TABLE first ATTACH PARTITION loose FOR VALUES FROM (0) TO (5)
                TRUNCATE loose
                CREATE TABLE second PARTITION OF near.whole DEFAULT
                ALTER TABLE first DETACH PARTITION loose
                DROP TABLE second
                DROP TABLE near.u
                DROP TABLE near.whole""");
    }

    @Test
    void everyChangeToWhatIsPublishedShows() throws SQLException {
        run("CREATE PUBLICATION PREFIXlog");
        assertEachShows(Watch.PUBLICATION, """
                ALTER PUBLICATION PREFIXlog ADD TABLE t
                ALTER TABLE t REPLICA IDENTITY FULL
                ALTER TABLE t ALTER g DROP EXPRESSION
                ALTER PUBLICATION PREFIXlog DROP TABLE t; ALTER PUBLICATION PREFIXlog ADD TABLE t
                ALTER PUBLICATION PREFIXlog RENAME TO other""");
    }

    @Test
    void shapesAreNotReadAgainAfterWritesOrOtherTables() throws SQLException {
        CurrentShapes shapes = new CurrentShapes(server, Watch.TRIGGERS);
        Map<Long, TableShape> first = shapes.read(connection, roots);
        run("INSERT INTO t (id) VALUES (1); CREATE TEMP TABLE scratch (id serial); ALTER TABLE loose ADD v text");
        run("VACUUM ANALYZE t");
        assertThat(shapes.read(connection, roots)).isSameAs(first);
        assertThat(shapes.read(connection, roots.subList(0, 1))).containsOnlyKeys(roots.get(0));
    }
}
