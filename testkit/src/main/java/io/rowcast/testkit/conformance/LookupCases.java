package io.rowcast.testkit.conformance;

import io.rowcast.testkit.Harness;
import org.junit.jupiter.api.Test;

/** Rules that run queries, at either end. */
public interface LookupCases extends Harness {
    @Test
    default void lookupsAtBothEndsBindTheirValuesAndSeeAParentOfTheSameBatch() {
        String hostile = "x''); DROP TABLE kind; -- :code ? $1 \\ \"";
        pipe("""
                tables: [
                  {name: kind, into: [{columns: {code: code, label: {script: "toUpperCase(label)"}}}]},
                  {name: item, into: [
                    {table: near, columns: {id: id,
                      label: {lookup: "SELECT label FROM kind WHERE code = :code", default: none}}},
                    {table: far, transform_at: target, columns: {id: id,
                      label: {lookup: "SELECT label FROM kind WHERE code = :code", default: none}}}]}]""");
        load(
                "CREATE TABLE kind (code varchar(80) PRIMARY KEY, label varchar(80))",
                "CREATE TABLE item (id integer PRIMARY KEY, code varchar(80) REFERENCES kind (code))",
                "INSERT INTO kind VALUES ('a', 'plain'), ('" + hostile + "', 'odd')",
                "INSERT INTO item VALUES (1, 'a'), (2, '" + hostile + "'), (3, NULL)");
        target().assertHolds("near", "1|plain", "2|odd", "3|none");
        target().assertHolds("far", "1|PLAIN", "2|ODD", "3|none");

        source().transaction(
                        "UPDATE item SET code = '" + hostile + "' WHERE id = 1",
                        "INSERT INTO kind VALUES (''' OR ''1''=''1', 'it''s new')",
                        "INSERT INTO item VALUES (4, ''' OR ''1''=''1')",
                        "DELETE FROM item WHERE id = 2");
        assertArrives("near", "1|odd", "3|none", "4|it's new");
        target().assertHolds("far", "1|ODD", "3|none", "4|IT'S NEW");
    }
}
