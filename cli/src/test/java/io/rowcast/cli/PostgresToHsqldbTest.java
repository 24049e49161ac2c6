package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.JdbcFixture;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.PlainTargetCases;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresToHsqldbTest extends Scenario implements PlainTargetCases {
    PostgresToHsqldbTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, JdbcFixture.HSQLDB);
    }

    @Override
    public Stream<String> refusedValues() {
        return Stream.concat(
                PlainTargetCases.super.refusedValues(),
                Stream.of("date | '1582-10-10' | date", "date | '10000-01-01' | date"));
    }

    @Test
    @Override
    public void keysThatDifferInCaseOrSpacesStayApart() {
        target().execute("SET DATABASE COLLATION SQL_TEXT NO PAD");
        PlainTargetCases.super.keysThatDifferInCaseOrSpacesStayApart();
    }

    /** The triggers do what a column's character set does on other databases. */
    @ParameterizedTest
    @CsvSource({"PRIMARY KEY, INSERT, ?", "PRIMARY KEY, UPDATE, z", "NOT NULL, INSERT, ?"})
    void characterThatTheTargetReplacesStopsTheStream(String key, String event, String replacement) {
        onBoth("CREATE TABLE t (id integer " + key + ", v varchar(20))");
        target().execute("""
                CREATE TRIGGER narrow BEFORE %s ON t REFERENCING NEW ROW n FOR EACH ROW
                SET n.v = replace(n.v, 'ż', '%s')""".formatted(event, replacement));
        load("INSERT INTO t VALUES (1, 'é?')");
        source().execute(event.equals("INSERT") ? "INSERT INTO t VALUES (2, 'éż')" : "UPDATE t SET v = 'éż'");

        assertStops("column V", "character set");
        target().assertHolds("t", "1|é?");
    }

    @Test
    void keysThatCollideUnderTheCollationStop() {
        load("CREATE TABLE w (id varchar(9) PRIMARY KEY, v integer)", "INSERT INTO w VALUES ('k', 1)");
        source().execute("INSERT INTO w VALUES ('k ', 2)");
        assertStops("table W, key (ID=k )");
        target().assertHolds("w", "k|1");
    }
}
