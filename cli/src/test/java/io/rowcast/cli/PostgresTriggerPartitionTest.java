package io.rowcast.cli;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Session;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresTriggerPartitionTest extends PostgresPartitionCases {
    @Test
    void partitionTruncatedAloneLosesJustItsRows() {
        loadPartitions();
        source().execute("CREATE TABLE m_new PARTITION OF m DEFAULT");
        for (String partition : List.of("m_low", "m_high", "m_new")) {
            load("INSERT INTO m VALUES (21, 'a', 'b') ON CONFLICT DO NOTHING");
            source().execute(
                            "TRUNCATE " + partition,
                            "INSERT INTO m VALUES (3, 'a', 'b'), (13, 'a', 'b') ON CONFLICT DO NOTHING");
            assertConverges("m");
        }
    }

    @Test
    void deleteAndInsertOfOneFunctionAreNotTakenForAMove() {
        pipe("tables: [{name: m, into: [{audit: true}]}]");
        load(
                "CREATE TABLE m (id integer PRIMARY KEY) PARTITION BY RANGE (id)",
                "CREATE TABLE m_low PARTITION OF m FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE m_high PARTITION OF m DEFAULT");
        source().addTrigger("before_ours", "DELETE", "m", "CREATE TEMP TABLE IF NOT EXISTS written AS SELECT 1");
        source().execute("""
                DO $$ BEGIN
                    INSERT INTO m VALUES (1), (2);
                    UPDATE m SET id = 11 WHERE id = 1;
                    DELETE FROM m WHERE id = 2;
                    INSERT INTO m_high VALUES (12);
                    UPDATE m SET id = 3 WHERE id = 12;
                END $$""");

        assertArrives(
                "(SELECT audit_event, id FROM m_audit) events",
                "INSERT|1",
                "INSERT|2",
                "UPDATE|11",
                "DELETE|2",
                "INSERT|12",
                "UPDATE|3");
    }

    @Test
    void attachedRowsAreABreak() {
        attachFilledPartition();
        assertBreaks();
    }

    @Test
    void partitionTruncatedWithItsTableAndThenAloneEndsEmpty() {
        loadPartitions();
        source().transaction(
                        "TRUNCATE m_low, m", "INSERT INTO m VALUES (3, 'a', 'b'), (13, 'a', 'b')", "TRUNCATE m_low");

        assertArrives("m", "13|a|b");
    }

    @Test
    void openWriterOfANewPartitionDoesNotMakeOthersQueueBehindRowcast() {
        loadPartitions();
        source().execute("CREATE TABLE m_new PARTITION OF m DEFAULT", "SET lock_timeout = '700ms'");
        Session slow = source().open();
        slow.execute("BEGIN", "INSERT INTO m VALUES (20, 'a', 'b')");
        Background<Integer> writer =
                Background.repeating(step -> source().execute("INSERT INTO m VALUES (20 + " + step + ")"));
        drain();
        writer.stop();
        slow.execute("COMMIT");

        assertConverges("m");
    }
}
