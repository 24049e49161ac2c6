package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Relay;
import io.rowcast.testkit.Rowcast;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README of the clinics' example, with each node in a process of its own. */
class ClinicsExampleTest {
    private static final Example EXAMPLE = Example.named("clinics");
    private static final Pattern COMMAND = Pattern.compile(
            "(?:JOIN_TOKEN=\\$\\(\\.\\./\\.\\./rowcast (.*)\\) )?\\.\\./\\.\\./rowcast (.*?)(?: -c (\\S+))?( &)?");

    /** What a command shows only a moment later, since the hub stores its contacts now and then. */
    private static final Map<String, String> CONTACTS =
            Map.of("node list", "north +clinics.*online", "status", "south/local +offline");

    @TempDir
    private Path folder;

    private final int port = Relay.freePort();
    private final Map<String, Fixture> databases = new HashMap<>();
    private final Map<String, Rowcast> nodes = new HashMap<>();

    @AfterEach
    void clearAway() {
        nodes.values().forEach(Rowcast::close);
        databases.values().forEach(Fixture::close);
    }

    @Test
    void aHubAndTwoClinics() throws IOException {
        for (String file : List.of("rowcast.yaml", "north.yaml", "south.yaml")) {
            Rowcast node = new Rowcast(Product.PROGRAM, folder.resolve(file), "trigger", folder);
            node.configure(EXAMPLE.read(file).replace("7420", Integer.toString(port)));
            nodes.put(file, node);
        }
        Stream.of("hq", "north", "south").forEach(name -> databases.put(name, Engine.SQLITE.create(name, folder)));
        Fixture hq = databases.get("hq");
        Fixture north = databases.get("north");
        Fixture south = databases.get("south");
        String visits = "(SELECT clinic, id, fee FROM visit) v";

        assertThat(follow(1)).containsPattern(CONTACTS.get("node list")).containsPattern("south +clinics");
        north.assertHolds("customer", "1|Patient 1|north", "2|Patient 2|north");
        south.assertHolds("appointment", "12|3|2030-03-05");
        assertThat(nodes.get("rowcast.yaml")
                        .command("preview", "down")
                        .assertExit(0)
                        .out())
                .contains("clinic='north'\n  -> north/local\n\n", "clinic='south'\n  -> south/local\n\n");

        assertThat(follow(2)).containsPattern(CONTACTS.get("status"));
        north.assertHolds("appointment", "10|1|2030-03-04");
        hq.assertHolds(visits, "north|1|40");

        follow(3);
        south.assertHolds("appointment", "11|2|2030-03-05", "12|3|2030-03-05");
        hq.assertHolds(visits, "north|1|40", "south|1|65");
    }

    private String follow(int block) throws IOException {
        return EXAMPLE.follow(block, databases, this::run);
    }

    private String run(String line) {
        Matcher command = COMMAND.matcher(line);
        assertThat(command.matches()).as(line).isTrue();
        Rowcast node = nodes.get(Objects.requireNonNullElse(command.group(3), "rowcast.yaml"));
        String[] arguments = command.group(2).split(" ", -1);
        if (command.group(1) != null) {
            Outcome invited = nodes.get("rowcast.yaml").command(command.group(1).split(" ", -1));
            node.secret("JOIN_TOKEN", invited.assertExit(0).out().strip());
        }
        if (CONTACTS.containsKey(command.group(2))) {
            eventually(() -> assertThat(node.command(arguments).out()).containsPattern(CONTACTS.get(command.group(2))));
        }
        if (!arguments[0].equals("run")) {
            return node.command(arguments).assertExit(0).out();
        }
        Jvm process = node.spawn(arguments);
        node.secret("JOIN_TOKEN", null);
        if (command.group(3) == null) {
            // On a busy machine the hub may take longer to start than `run --once` waits for it.
            eventually(() -> assertThatCode(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                    .doesNotThrowAnyException());
        }
        return command.group(4) == null ? process.finish().assertExit(0).out() : "";
    }
}
