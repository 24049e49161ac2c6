package io.rowcast.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Makes the fixture that {@link StoredNetworkTest} opens. Its name keeps it out of the suite; see docs/crashes.md. */
class StoredNetworkMaker extends StoredNetworkScenario {
    @Test
    void make() throws IOException {
        Path archive = StoredFolders.toMake(NETWORK);
        Site hq = storedHub();
        hq.db.execute(
                CUSTOMER,
                "INSERT INTO customer VALUES (1, 'a', 'north'), (2, 'b', 'south'), (3, 'c', 'north')",
                TwoWayScenario.STOCK,
                "INSERT INTO t VALUES (1, 'loaded', 10), (2, 'to delete', 0), (3, 'loaded', 0)");
        hq.start();
        Site north = dentalClinic(hq, "north").start();
        north.awaitRows("t", "1|loaded|10", "2|to delete|0", "3|loaded|0");
        north.awaitRows("customer", "1|a|north", "3|c|north");
        hq.awaitRows(VISITS, "north|1|at north");
        north.stop();

        hq.db.execute("UPDATE t SET v = 'office' WHERE id = 3");
        north.db.execute("UPDATE t SET v = 'clinic' WHERE id = 3");
        north.start();
        north.awaitRows("t", "1|loaded|10", "2|to delete|0", "3|office|0");
        north.rowcast.awaitInStep();
        north.stop();

        leaveBacklogs(hq, north);
        for (Site site : List.of(hq, north)) {
            site.db.disconnect();
            Files.delete(site.rowcast.configuration());
        }
        StoredFolders.pack(folder, List.of(hq.rowcast.state(), north.rowcast.state()), archive);
    }

    /** Each node drains some changes while the other is away, and has others still in its change table. */
    private static void leaveBacklogs(Site hq, Site north) {
        hq.stop();
        hq.db.transaction(
                "UPDATE customer SET clinic = 'north' WHERE id = 2",
                "DELETE FROM customer WHERE id = 3",
                "UPDATE t SET n = n + 5 WHERE id = 1");
        north.db.transaction("INSERT INTO visit VALUES (2, 'journal')", "UPDATE t SET n = n - 1 WHERE id = 1");
        List.of(hq, north).forEach(site -> site.rowcast.runOnce());
        hq.db.transaction("INSERT INTO customer VALUES (4, 'd', 'north')", "DELETE FROM t WHERE id = 2");
        north.db.transaction("INSERT INTO visit VALUES (3, 'undrained')", "UPDATE t SET n = n + 100 WHERE id = 1");
    }
}
