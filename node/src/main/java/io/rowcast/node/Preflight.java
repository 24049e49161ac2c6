package io.rowcast.node;

import static io.rowcast.node.Examiner.attempt;
import static io.rowcast.node.Examiner.succeeds;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.node.plan.Links;
import io.rowcast.node.plan.Planner;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.store.StateStore;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Refuses a new stream that is set up wrongly, before the run has changed anything. Other failures are left to each
 * stream's own thread, so that they hold up no other; so are a hub's pipes, since only a running node hears of their correction.
 */
final class Preflight {
    private final NodeSettings settings;
    private final Links links;
    private final Optional<StateStore> state;
    private final Examiner examiner;

    private Preflight(NodeSettings settings, Links links, Optional<StateStore> state) {
        this.settings = settings;
        this.links = links;
        this.state = state;
        this.examiner = new Examiner(settings, links, state, new Planner(settings, links, state));
    }

    static void check(NodeSettings settings, Links links, Predicate<StreamId> chosen, boolean lasting) {
        Optional<StateStore> state = StateStore.openIfPresent(settings.state());
        try {
            new Preflight(settings, links, state).refuseWrongNewStreams(chosen, lasting);
        } finally {
            state.ifPresent(StateStore::close);
        }
    }

    private void refuseWrongNewStreams(Predicate<StreamId> chosen, boolean lasting) {
        List<StreamId> own = SiteChecks.examined(settings, state).stream()
                .filter(id -> !id.comesFromNode() && !settings.neighbours().hasHanded(id.pipe()))
                .toList();
        List<StreamId> fresh =
                own.stream().filter(chosen).filter(examiner::isNew).toList();
        Set<Problem> problems = new LinkedHashSet<>();
        Consumer<RowcastException> ifSetup = failure -> {
            if (failure.kind() == RowcastException.Kind.SETUP) {
                problems.addAll(failure.problems());
            }
        };
        // The running streams that share a link come first, so that their tables count as taken.
        own.stream()
                .filter(id -> !examiner.isNew(id)
                        && fresh.stream()
                                .anyMatch(other -> other.target().equals(id.target())
                                        || other.source().equals(id.target())))
                .forEach(id -> attempt(() -> examiner.examine(id), failure -> {}));
        Set<String> planned = fresh.stream()
                .filter(id -> attempt(() -> examineNew(id, lasting), ifSetup).isPresent())
                .map(StreamId::source)
                .collect(toSet());
        if (problems.isEmpty()) {
            // Where a stream has already found a break, that says more than a foreign capture would.
            fresh.stream()
                    .filter(id -> Scope.isCaptured(settings, id))
                    .map(StreamId::source)
                    .distinct()
                    .forEach(link -> succeeds(() -> checkSource(link, planned.contains(link)), ifSetup));
        }
        if (!problems.isEmpty()) {
            throw RowcastException.setup(List.copyOf(problems));
        }
    }

    private void checkSource(String link, boolean planned) {
        if (links.from(link).followsTarget()) {
            return;
        } else if (planned) {
            examiner.checkCapture(link);
        } else {
            examiner.checkNotInUse(link);
        }
    }

    /** A lasting node may have been started before its publisher, so it waits even for a topic whose name looks wrong. */
    private SourcePlan examineNew(StreamId id, boolean lasting) {
        SourcePlan plan = examiner.examine(id);
        List<Problem> wrong = lasting ? List.of() : links.from(id.source()).misnomers();
        if (!wrong.isEmpty()) {
            throw RowcastException.setup(wrong);
        }
        return plan;
    }
}
