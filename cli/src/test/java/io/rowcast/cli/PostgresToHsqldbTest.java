package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.JdbcFixture;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.PlainTargetCases;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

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

    @Test
    void keysThatCollideUnderTheCollationStop() {
        load("CREATE TABLE w (id varchar(9) PRIMARY KEY, v integer)", "INSERT INTO w VALUES ('k', 1)");
        source().execute("INSERT INTO w VALUES ('k ', 2)");
        assertStops("table W, key (ID=k )");
        target().assertHolds("w", "k|1");
    }
}
