package io.rowcast.cli;

import io.rowcast.testkit.Engine;

/** The network of a stored fixture: a hub and one clinic, with a pipe each way and a two-way table. */
abstract class StoredNetworkScenario extends SitesScenario {
    static final String NETWORK = "network.zip";

    Site storedHub() {
        return hub(
                Engine.SQLITE,
                DOWN,
                UP,
                "out: from: main, to: [clinics/local], tables: [{name: t, counters: [n], conflict: {winner: main}}]",
                "back: from: clinics/local, to: [main], tables: [t]");
    }
}
