package io.rowcast.node.settings;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Hashing;
import io.rowcast.core.RowcastException;
import io.rowcast.database.Json;
import io.rowcast.store.RowFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The configuration that last ran on a shared state. Nothing but a URL ties the two together, so one that was copied
 * into another file must be noticed. Yet files are edited, and machines may reach a server by different addresses. So a file
 * is the same configuration for as long as one of its pipes has the name and the databases' names that it had.
 *
 * @param links a digest of where each leads
 */
public record Tenant(Map<String, Pipe> pipes, Map<String, String> links) {
    private static final Pattern DATABASE = Pattern.compile("jdbc:\\w+://[^/]*/([^?;]*)");

    /**
     * One pipe.
     *
     * @param databases the names of those at all its ends, since a cutover may turn it; as edited and as in the file, since an edit may be unset, or copied into the file
     */
    public record Pipe(String digest, Set<String> databases) {}

    private static Tenant of(NodeSettings settings) {
        Map<String, Pipe> pipes = new TreeMap<>();
        NodeSettings unedited = settings.unedited();
        settings.pipes()
                .forEach((name, pipe) -> pipes.put(
                        name,
                        new Pipe(
                                pipe.definition().digest(),
                                Stream.of(settings, unedited)
                                        .flatMap(each -> requireNonNull(
                                                        each.pipes().get(name))
                                                .ends()
                                                .map(link -> database(each, link)))
                                        .collect(toSet()))));
        Map<String, String> links = new TreeMap<>();
        settings.links()
                .forEach((name, link) -> links.put(name, digest(link.place().split("[?;]", 2)[0])));
        return new Tenant(pipes, links);
    }

    private static String database(NodeSettings settings, String link) {
        if (requireNonNull(settings.links().get(link)).address() instanceof Address.OfDatabase address) {
            Matcher named = DATABASE.matcher(address.database().url());
            if (named.lookingAt()) {
                return named.group(1) + "."
                        + Objects.requireNonNullElse(address.database().schema(), "");
            }
        }
        return link;
    }

    private static String digest(String text) {
        return Hashing.digest(text);
    }

    private static RowFile file(NodeSettings settings) {
        return settings.state().file("", "tenant");
    }

    private static Optional<Tenant> stored(NodeSettings settings) {
        return Optional.of(file(settings))
                .filter(file -> settings.state().isShared() && file.exists())
                .map(file -> Json.read(file.heading(), Tenant.class));
    }

    /** The caller holds the state. */
    public static void record(NodeSettings settings) {
        if (settings.state().isShared() && !stored(settings).equals(Optional.of(of(settings)))) {
            file(settings).write(Json.write(of(settings)), none -> {});
        }
    }

    /** Frees the state for any configuration. */
    public static void forget(NodeSettings settings) {
        file(settings).delete();
    }

    public static void requireSame(NodeSettings settings) {
        stored(settings).filter(stored -> !stored.isOf(settings.unedited())).ifPresent(other -> {
            throw RowcastException.setup(
                    settings.state() + " is another configuration's: no pipe of "
                            + settings.file().getFileName() + " has the name and source of one of its own ("
                            + String.join(", ", other.pipes().keySet()) + ")",
                    "add currentSchema=NAME to the URL of `state`; or, if this file replaces the other, first run `rowcast uninstall` with that");
        });
    }

    private boolean isOf(NodeSettings settings) {
        return settings.pipes().values().stream().anyMatch(pipe -> has(pipe, settings));
    }

    private boolean has(PipeSettings pipe, NodeSettings settings) {
        Pipe known = pipes.get(pipe.name());
        return known != null && known.databases().contains(database(settings, pipe.from()));
    }

    /** The pipes and links in which these settings differ from those that last ran. */
    public static List<String> differences(NodeSettings settings) {
        Tenant own = of(settings);
        return stored(settings).stream()
                .flatMap(stored -> Stream.concat(
                        differing("pipe ", own.pipes(), stored.pipes()),
                        differing("link ", own.links(), stored.links())))
                .toList();
    }

    private static Stream<String> differing(String kind, Map<String, ?> one, Map<String, ?> other) {
        return Stream.concat(one.keySet().stream(), other.keySet().stream())
                .distinct()
                .filter(name -> !Objects.equals(one.get(name), other.get(name)))
                .map(name -> kind + name);
    }
}
