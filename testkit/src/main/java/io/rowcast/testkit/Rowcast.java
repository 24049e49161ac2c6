package io.rowcast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Drives the program as its user does: by a configuration file and commands. No command may leak a secret. */
public final class Rowcast implements AutoCloseable {
    private static final String STATE_URL = "STATE_URL";

    private final Program program;
    private final Path folder;
    private final Path configuration;
    private final Map<String, String> links = new LinkedHashMap<>();
    private final Map<String, String> environment = new ConcurrentHashMap<>();
    private final List<Runnable> endings = new ArrayList<>();
    private String capture;
    private @Nullable Background<Outcome> started;

    /** @param capture how every pipe captures its source */
    public Rowcast(Program program, Path folder, String capture) {
        this(program, folder.resolve("rowcast.yaml"), capture, folder);
    }

    /** For a configuration of another name. */
    public Rowcast(Program program, Path configuration, String capture, Path folder) {
        this.configuration = configuration;
        this.program = program;
        this.folder = folder;
        this.capture = capture;
    }

    public Path configuration() {
        return configuration;
    }

    public String capture() {
        return capture;
    }

    /** From the next change of the pipes on. */
    public void captureBy(String capture) {
        this.capture = capture;
    }

    public Path state() {
        return folder.resolve(".rowcast");
    }

    /** Keeps the state in this database, reached at this port of its host, for the commands that start from now on. */
    public void stateIn(PostgresDatabase database, int port) {
        secret("STATE_PASSWORD", database.password());
        secret(
                STATE_URL,
                database.urlWithLogin().replace(":" + database.server().port() + "/", ":" + port + "/"));
    }

    /** Adds or replaces a link, from the next call of {@link #pipes} on. */
    public void link(String name, String settings, Map<String, String> secrets) {
        links.put(name, settings);
        environment.putAll(secrets);
    }

    /** Sets a variable of the environment, or with null unsets it. */
    public void secret(String name, @Nullable String value) {
        environment.compute(name, (same, old) -> value);
    }

    /** Writes a configuration with these pipes, each as {@code NAME: SETTINGS} in YAML's flow style without braces. */
    public void pipes(String... pipes) {
        StringBuilder text = new StringBuilder("links:\n");
        links.forEach((name, settings) -> text.append("  %s: %s\n".formatted(name, settings)));
        text.append("pipes:\n");
        for (String pipe : pipes) {
            String[] parts = pipe.split(": ", 2);
            text.append("  %s: {capture: %s, %s}\n"
                    .formatted(parts[0], capture, parts[1].strip().replace("\n", "\n    ")));
        }
        if (environment.containsKey(STATE_URL)) {
            text.append("state: ${" + STATE_URL + "}\n");
        }
        configure(text.toString());
    }

    public void configure(String text) {
        try {
            Files.writeString(configuration(), text);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Runs a command on the configuration. */
    public Outcome command(String... arguments) {
        return bare(configured(arguments).toArray(String[]::new));
    }

    /** Runs exactly these arguments. */
    public Outcome bare(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status =
                program.entry().run(arguments, Map.copyOf(environment), new PrintWriter(out), new PrintWriter(err));
        return inspect(new Outcome(status, out.toString(), err.toString()));
    }

    public Outcome runOnce() {
        return command("run", "--once");
    }

    /** Starts {@code run} in this JVM. */
    public Background<Outcome> start() {
        Background<Outcome> node = new Background<>(() -> command("run"));
        endings.add(node::stop);
        started = node;
        return node;
    }

    /** Starts a command in a JVM of its own. */
    public Jvm spawn(List<String> javaOptions, String... arguments) {
        List<String> options = new ArrayList<>(javaOptions);
        // A killed JVM would leave the SQLite driver's native library behind.
        options.add("-Djava.io.tmpdir=" + folder);
        return spawn(configured -> ClassArchive.of(program).command(options, configured), arguments);
    }

    /** {@code java} gives the command line that runs the program with some arguments. */
    Jvm spawn(Function<List<String>, List<String>> java, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(java.apply(configured(arguments)));
        builder.environment().putAll(environment);
        Jvm jvm = new Jvm(builder, folder, this::inspect);
        endings.add(jvm::kill);
        return jvm;
    }

    /** The same, in a JVM that is set up to start quickly. */
    public Jvm spawn(String... arguments) {
        return spawn(List.of("-XX:TieredStopAtLevel=1"), arguments);
    }

    /** Returns when the running node has applied all that has been committed. */
    public void awaitInStep() {
        long deadline = System.nanoTime() + Patience.LIMIT.toNanos();
        Outcome waited;
        // On a busy machine a node may take longer to start than `wait` allows for.
        do {
            waited = command("wait", "--timeout", Long.toString(Patience.LIMIT.toSeconds()));
        } while (waited.err().contains("no node is running") && System.nanoTime() < deadline);
        if (waited.status() != 0 && started != null && started.isDone()) {
            fail("%sThe node had ended with %s", waited.printed(), started.finish());
        }
        waited.assertExit(0);
    }

    /** What {@code status} says of one stream. */
    public JsonNode stream(String pipe, String target) {
        JsonNode status = command("status", "--json").json();
        for (JsonNode stream : status.path("streams")) {
            if (stream.path("pipe").asText().equals(pipe)
                    && stream.path("target").asText().equals(target)) {
                return stream;
            }
        }
        throw new AssertionError("no stream of pipe " + pipe + " to " + target + " in " + status);
    }

    public String stateOf(String pipe, String target) {
        return stream(pipe, target).path("state").asText();
    }

    /** What {@code errors list} says, whose exit status must tell whether any error is unresolved. */
    public List<JsonNode> errors() {
        Outcome outcome = command("errors", "list", "--json");
        List<JsonNode> errors = new ArrayList<>();
        outcome.json().required("errors").forEach(errors::add);
        outcome.assertExit(
                errors.stream().allMatch(error -> error.path("state").asText().equals("skipped")) ? 0 : 1);
        return errors;
    }

    public List<String> errorStates() {
        return errors().stream().map(error -> error.path("state").asText()).toList();
    }

    private List<String> configured(String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.addAll(1, List.of("-c", configuration().toString()));
        return all;
    }

    private Outcome inspect(Outcome outcome) {
        assertThat(outcome.printed()).as("no stack trace").doesNotContain("\tat ");
        environment
                .values()
                .forEach(secret ->
                        assertThat(outcome.printed()).as("no password").doesNotContain(secret));
        return outcome;
    }

    /** Ends whatever is still running. */
    @Override
    public void close() {
        endings.forEach(Runnable::run);
    }
}
