package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Goes on from each earlier version's network. If this fails, add an upgrade, and leave the fixture as it is. */
class StoredNetworkTest extends StoredNetworkScenario {
    @ParameterizedTest
    @MethodSource("io.rowcast.cli.StoredFolders#versions")
    void aSiteReturnsWithNoTokenAndEveryBacklogIsAppliedOnce(Path fixture) throws IOException {
        StoredFolders.unpack(fixture.resolve(NETWORK), folder);
        Site hq = storedHub();
        Site north = keep(new Site("north", "local", Engine.SQLITE, folder)).dialling(hq.port());
        assertThat(Listed.conflicts(north.rowcast)).containsExactly("lost 3 clinic");
        // A load or a resync would undo these.
        north.db.execute("UPDATE customer SET name = 'local' WHERE id = 1");
        hq.db.execute("UPDATE visit SET note = 'local' WHERE id = 1");

        hq.start();
        north.sync();

        north.db.assertHolds("customer", "1|local|north", "2|b|north", "4|d|north");
        hq.db.assertHolds(VISITS, "north|1|local", "north|2|journal", "north|3|undrained");
        List.of(hq, north).forEach(site -> site.db.assertHolds("t", "1|loaded|114", "3|office|0"));
    }
}
