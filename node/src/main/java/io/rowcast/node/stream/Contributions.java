package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Hashing;
import io.rowcast.core.Position;
import io.rowcast.core.Traits;
import io.rowcast.database.Json;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.store.RowFile;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Remembers which source tables have added their rows to each table of sums or history. The position cannot, since it
 * forgets a table that leaves the pipe, and goes with {@code uninstall}, while the rows stay.
 */
final class Contributions {
    /** Several streams may add to one table. */
    private static final Object FILES = new Object();

    private final StreamContext stream;
    private final StreamPlan plan;

    /** {@code source} is a digest, since a link's place may hold a password. */
    private record Contribution(String source, String pipe, String rules) {
        /** Two pipes may each add other rows or columns of one table. With the same rules, one is the other renamed. */
        boolean repeats(Contribution earlier) {
            return source.equals(earlier.source) && (pipe.equals(earlier.pipe) || rules.equals(earlier.rules));
        }
    }

    Contributions(StreamContext stream, StreamPlan plan) {
        this.stream = stream;
        this.plan = plan;
    }

    /** Takes note of the tables that are loaded at this position. */
    void note(Position position) {
        for (Destination destination : plan.destinations()) {
            if (destination.traits().filling() == Traits.Filling.ACCUMULATED
                    && position.loaded().contains(destination.name())) {
                synchronized (FILES) {
                    Set<Contribution> all = read(destination);
                    if (all.addAll(own(destination))) {
                        file(destination).write(Json.write(all), none -> {});
                    }
                }
            }
        }
    }

    /** Whether the table has taken the rows of one of its source tables before. */
    boolean wouldRepeat(Destination destination) {
        List<Contribution> own = own(destination);
        synchronized (FILES) {
            return read(destination).stream().anyMatch(earlier -> own.stream().anyMatch(now -> now.repeats(earlier)));
        }
    }

    /** For a table that has been emptied, so that the first stream to fill it again does not stop the others. */
    void forget(Destination destination) {
        synchronized (FILES) {
            file(destination).delete();
        }
    }

    private List<Contribution> own(Destination destination) {
        Position.Filled filled = requireNonNull(plan.filled().get(destination.name()));
        String place = stream.links().settings(stream.id().source()).place();
        return requireNonNull(plan.loadOrder().get(destination)).stream()
                .map(leg -> Json.write(
                        List.of(place, plan.source().schema(), leg.source().name())))
                .map(source ->
                        new Contribution(Hashing.digest(source), stream.id().pipe(), filled.rules() + filled.routes()))
                .toList();
    }

    private Set<Contribution> read(Destination destination) {
        RowFile file = file(destination);
        return new LinkedHashSet<>(
                file.exists() ? List.of(Json.read(file.heading(), Contribution[].class)) : List.of());
    }

    private RowFile file(Destination destination) {
        String place = stream.links().settings(stream.id().target()).place();
        return stream.state()
                .file(
                        Json.write(List.of(place, stream.links().to(stream.id()).schema(), destination.name())),
                        "contributions");
    }
}
