package io.rowcast.node;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Capture;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.stream.LoadListener;
import io.rowcast.store.RowErrors;
import io.rowcast.store.StateStore;
import io.rowcast.transform.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The changes that did not reach their targets: lists them, and has them tried again or given up. */
public final class Errors {
    private static final Logger LOG = LoggerFactory.getLogger(Errors.class);
    private static final int AT_A_TIME = 1000;

    private Errors() {}

    /** One stream's change. */
    public record Item(StreamId stream, RowErrors.Entry entry) {}

    /** Sends each stream's errors in order, the skipped ones too; or only the one with this id. */
    public static void list(NodeSettings settings, Scope scope, OptionalLong id, Consumer<Item> receiver) {
        try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null)) {
            if (id.isPresent()) {
                receiver.accept(find(settings, state, id.getAsLong()));
                return;
            }
            for (StreamId stream : scope.select(settings.streams(), Optional.ofNullable(state))) {
                for (long next = 1, before = 0; state != null && next != before; ) {
                    before = next;
                    for (RowErrors.Entry entry : state.rowErrors(stream).entriesFrom(next, AT_A_TIME)) {
                        receiver.accept(new Item(stream, entry));
                        next = entry.id() + 1;
                    }
                }
            }
        }
    }

    /** The errors of all these streams together, by id. */
    public static Page<Item> page(NodeSettings settings, Scope scope, Page.Wanted wanted) {
        List<Item> items = new ArrayList<>();
        long total = 0;
        try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null)) {
            for (StreamId stream : scope.select(settings.streams(), Optional.ofNullable(state))) {
                if (state != null) {
                    RowErrors errors = state.rowErrors(stream);
                    List<RowErrors.Entry> entries = wanted.open()
                            ? errors.unresolvedFrom(wanted.after() + 1, wanted.limit())
                            : errors.entriesFrom(wanted.after() + 1, wanted.limit());
                    entries.forEach(entry -> items.add(new Item(stream, entry)));
                    items.sort(Comparator.comparingLong(item -> item.entry().id()));
                    items.subList(Math.min(items.size(), wanted.limit()), items.size())
                            .clear();
                    total += errors.count(wanted.open());
                }
            }
        }
        return new Page<>(items, total);
    }

    /** The number of changes that these streams have set aside. */
    public static long parked(NodeSettings settings, Scope scope) {
        try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null)) {
            return state == null
                    ? 0
                    : scope.select(settings.streams(), Optional.of(state)).stream()
                            .mapToLong(stream -> state.rowErrors(stream).countSetAside())
                            .sum();
        }
    }

    /** Tries one change again, or all. If no node is running, the streams concerned are run once. */
    public static void retry(NodeSettings settings, Scope scope, OptionalLong id, LoadListener listener)
            throws InterruptedException {
        carryOut(settings, askRetry(settings, scope, id), listener);
    }

    /** Only writes the request, and gives the streams that have something to try. */
    public static List<StreamId> askRetry(NodeSettings settings, Scope scope, OptionalLong id) {
        List<StreamId> streams = new ArrayList<>();
        try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null)) {
            List<StreamId> candidates = id.isPresent()
                    ? List.of(findUnresolved(settings, state, id.getAsLong()).stream())
                    : scope.select(settings.streams(), Optional.ofNullable(state));
            for (StreamId stream : candidates) {
                if (state != null
                        && (state.rowErrors(stream).countSetAside() > 0
                                || state.rowErrors(stream).isStopped())) {
                    state.rowErrors(stream).requestRetry(id);
                    streams.add(stream);
                }
            }
        }
        return streams;
    }

    /** Gives one change up, and lets those that waited for it go on. {@code warnings} hears of what later changes will not mend. */
    public static void skip(NodeSettings settings, long id, LoadListener listener, Consumer<String> warnings)
            throws InterruptedException {
        carryOut(settings, askSkip(settings, id, warnings), listener);
    }

    /** Only writes the request, and gives the stream that it is for. */
    public static List<StreamId> askSkip(NodeSettings settings, long id) {
        return askSkip(settings, id, LOG::warn);
    }

    private static List<StreamId> askSkip(NodeSettings settings, long id, Consumer<String> warnings) {
        try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null)) {
            Item item = findUnresolved(settings, state, id);
            PipeSettings pipe = settings.pipe(item.stream());
            requireNoSum(pipe, item.entry());
            requireNonNull(state).rowErrors(item.stream()).skip(id);
            lastingHarm(pipe, item.entry()).ifPresent(warnings);
            return List.of(item.stream());
        }
    }

    /** Later changes add only their difference to this one. Batches from Kafka cannot be parked, so have no other way on. */
    private static void requireNoSum(PipeSettings pipe, RowErrors.Entry entry) {
        if (!pipe.capture().equals(Optional.of(Capture.BATCHES))
                && StreamPlan.Leg.hasRule(entry.leg(), pipe, Rule.Additive.class)) {
            throw RowcastException.setup(
                    "error " + entry.id() + " is a change to a sum, whose total would stay wrong if it were skipped",
                    "change the target so that it takes the row; or correct or delete the row at the source, and run"
                            + " `rowcast errors retry` under `on_error: park`");
        }
    }

    private static Optional<String> lastingHarm(PipeSettings pipe, RowErrors.Entry entry) {
        String skipped = "error " + entry.id() + " (" + entry.subject() + ") is skipped, and ";
        if (StreamPlan.Leg.hasRule(entry.leg(), pipe, Rule.Additive.class)) {
            return Optional.of(new Problem(
                            skipped + "its sum will lack that change's amount, whatever follows",
                            "correct the total on the target by hand")
                    .toString());
        } else if (StreamPlan.Leg.hasRule(entry.leg(), pipe, Rule.CopyIfChanged.class)) {
            return Optional.of(new Problem(
                            skipped
                                    + "a `copy_if_changed` column that it changed keeps its old value through later updates of the row",
                            "set that column on the target by hand, or change it again at the source")
                    .toString());
        }
        return Optional.empty();
    }

    /** Wakes the running node to what was asked of these streams, or else has the executor run them once. */
    public static void carryOutLater(NodeSettings settings, List<StreamId> streams, Executor executor) {
        if (streams.isEmpty()) {
            return;
        }
        try (StateStore state = StateStore.open(settings.state())) {
            state.streams().raiseBarrier();
            if (!state.isHeld()) {
                executor.execute(() -> Node.runOnce(settings, streams::contains, LoadListener.NONE));
            }
        }
    }

    private static void carryOut(NodeSettings settings, List<StreamId> streams, LoadListener listener)
            throws InterruptedException {
        if (!streams.isEmpty()) {
            Wait.orRun(settings, streams, listener);
        }
    }

    private static Item findUnresolved(NodeSettings settings, @Nullable StateStore state, long id) {
        Item item = find(settings, state, id);
        if (item.entry().state() == RowErrors.State.SKIPPED) {
            throw RowcastException.setup(
                    "error " + id + " has been skipped", "to send its row again, update it at the source");
        }
        return item;
    }

    private static Item find(NodeSettings settings, @Nullable StateStore state, long id) {
        return settings.streams().stream()
                .flatMap(stream -> state == null
                        ? Stream.<Item>empty()
                        : state.rowErrors(stream).entriesFrom(id, 1).stream().map(entry -> new Item(stream, entry)))
                .filter(item -> item.entry().id() == id)
                .findFirst()
                .orElseThrow(() ->
                        RowcastException.unknown("there is no error " + id, "take an id from `rowcast errors list`"));
    }
}
