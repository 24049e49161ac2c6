package io.rowcast.node;

import io.rowcast.capture.Installed;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.database.LinkSession;
import io.rowcast.database.PositionTable;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.Links;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.Reversal;
import io.rowcast.node.settings.Tenant;
import io.rowcast.node.stream.SentTables;
import io.rowcast.router.StoredRoutes;
import io.rowcast.sites.lane.LaneSource;
import io.rowcast.store.StateStore;
import io.rowcast.store.Term;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Removes what Rowcast put in the databases, and leaves the user's rows. It needs no state, so it also clears the way
 * after a state folder is lost. A link that is away does not keep the others from being tidied.
 */
public final class Uninstall {
    private final Links links;
    private final Optional<StateStore> state;
    private final Consumer<String> done;
    private final List<RowcastException> failures = new ArrayList<>();

    private Uninstall(Links links, Optional<StateStore> state, Consumer<String> done) {
        this.links = links;
        this.state = state;
        this.done = done;
    }

    /** {@code done} hears of each step, as a sentence. */
    public static void run(NodeSettings given, Scope scope, Consumer<String> done) {
        try (Term term = given.state().takeIfPresent().orElse(null)) {
            NodeSettings settings = term == null ? given : given.during(term);
            try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null);
                    Links links = new Links(settings)) {
                new Uninstall(links, Optional.ofNullable(state), done).remove(settings, scope);
            }
        }
    }

    /**
     * Removes the forward stream of a reversed pipe. Its position stays: should the state folder be lost, that stops the old
     * source from being loaded over the new one.
     */
    static void retire(Links links, StateStore state, Reversal reversal) {
        Uninstall uninstall = new Uninstall(links, Optional.of(state), step -> {});
        if (state.streams().subscription(reversal.back()).isEmpty()) {
            uninstall.removePosition(reversal.back());
        }
        StreamId id = reversal.forward();
        uninstall.removeFromSource(id.source(), () -> uninstall.forget(id), Scope.ALL);
        uninstall.attempt(() -> uninstall.markReversed(id));
        uninstall.failIfAnyFailed();
    }

    private void markReversed(StreamId id) {
        try (LinkSession session = links.to(id).openTarget()) {
            session.position(id).filter(found -> !found.isReversed()).ifPresent(found -> {
                session.rollback();
                DatabaseTarget.move(id, session, found, found.reversed());
                session.commit();
            });
        }
    }

    /** Removes the streams of a node that has left, or of a pipe that its hub has given up. */
    static void dismiss(Links links, StateStore state, List<StreamId> streams, Consumer<String> done) {
        new Uninstall(links, Optional.of(state), done).remove(streams, Scope.ALL);
    }

    private void remove(NodeSettings settings, Scope scope) {
        Set<StreamId> known = new LinkedHashSet<>(settings.streams());
        state.ifPresent(store -> store.streams().subscriptions().forEach(subscription -> known.add(subscription.id())));
        if (scope.equals(Scope.ALL)) {
            // A hub that has lost its state folder knows of no member, and so has no streams.
            settings.pipes().values().stream()
                    .filter(pipe -> pipe.capture().isPresent() && settings.sharesSource(pipe))
                    .map(PipeSettings::from)
                    .distinct()
                    .filter(link -> known.stream().noneMatch(id -> id.source().equals(link)))
                    .forEach(link -> attempt(() -> removeFromSource(link, () -> {}, scope)));
        }
        remove(scope.select(known, state), scope);
        state.filter(StateStore::hasVersions)
                .ifPresent(store -> settings.links().keySet().stream()
                        .filter(link -> store.journal(link).source().isEmpty())
                        .forEach(store.versions()::forget));
        if (scope.equals(Scope.ALL) && state.isPresent() && settings.state().isShared()) {
            Tenant.forget(settings);
            done.accept("Kept " + settings.state()
                    + ", with the key of `hash` rules and past runs; DROP SCHEMA removes it.");
        }
    }

    private void remove(List<StreamId> streams, Scope scope) {
        NodeSettings settings = links.node();
        for (String link : streams.stream().map(StreamId::source).distinct().toList()) {
            List<StreamId> ofSource =
                    streams.stream().filter(id -> id.source().equals(link)).toList();
            boolean captured = !ofSource.get(0).hasOwnJournal()
                    && ofSource.stream()
                            .anyMatch(id -> Scope.isCaptured(settings, id)
                                    || state.flatMap(store -> store.streams().subscription(id))
                                            .isPresent());
            attempt(
                    captured
                            ? () -> removeFromSource(link, () -> ofSource.forEach(id -> removeStream(id, scope)), scope)
                            : () -> ofSource.forEach(id -> removeStream(id, scope)));
        }
        failIfAnyFailed();
    }

    private void failIfAnyFailed() {
        if (!failures.isEmpty()) {
            throw new RowcastException(
                    failures.get(0).kind(),
                    failures.stream()
                            .flatMap(failure -> failure.problems().stream())
                            .distinct()
                            .toList(),
                    null);
        }
    }

    private void removeFromSource(String link, Runnable removeStreams, Scope scope) {
        Installed opened = null;
        try {
            opened = Installed.open(links.source(link));
        } catch (RowcastException failure) {
            // Another process may be running these very streams; a source that is merely gone keeps nothing back.
            if (failure.kind() == RowcastException.Kind.SETUP && links.isKnown(link)) {
                throw failure;
            }
            failures.add(failure);
        }
        try (Installed installed = opened) {
            removeStreams.run();
            Set<Long> stillRead =
                    state.map(store -> store.streams().tablesRead(link)).orElse(Set.of());
            if (installed != null && stillRead.isEmpty() && scope.table() == null) {
                List<String> removed = installed.remove();
                state.ifPresent(store -> store.journal(link).clear());

                done.accept(
                        removed.isEmpty()
                                ? "Rowcast has nothing in " + link + "."
                                : "Removed from " + link + ": " + String.join("; ", removed) + ".");
            } else if (installed != null) {
                state.ifPresent(store -> installed.retainOnly(store.journal(link), stillRead));
            }
        }
    }

    private void removeStream(StreamId id, Scope scope) {
        if (scope.table() != null) {
            state.ifPresent(store -> store.streams().subscription(id).ifPresent(subscription -> {
                Set<Long> kept = new HashSet<>(subscription.tables());
                kept.removeAll(scope.tables(store, subscription));
                store.streams().subscribe(id, kept);
                done.accept("Removed table " + scope.table() + " from " + id
                        + "; while the pipe names it, the next run loads it afresh.");
            }));
            return;
        }
        removePosition(id);
        forget(id);
        state.ifPresent(store -> Reversal.read(store.place(), id.pipe())
                .filter(reversal -> reversal.back().equals(id))
                .ifPresent(reversal -> {
                    if (reversal.phase() == Reversal.Phase.TURNING) {
                        retire(links, store, reversal);
                    }
                    reversal.in(Reversal.Phase.UNINSTALLED).write(store.place());
                    removePosition(reversal.forward());
                }));
    }

    private void removePosition(StreamId id) {
        if (links.node().sends(id)) {
            return;
        }
        if (!links.isKnown(id.target())) {
            done.accept("Link " + id.target() + " is no longer configured, so its row in table " + PositionTable.NAME
                    + " stays.");
        }
        attempt(() -> {
            if (!links.isKnown(id.target())) {
                return;
            }
            try (LinkSession session = links.to(id).openTarget()) {
                if (session.position(id).isPresent()) {
                    session.rollback();
                    session.removePosition(id);
                    session.commit();
                    done.accept("Removed the position of " + id + " from " + id.target() + ".");
                }
            }
        });
    }

    private void forget(StreamId id) {
        state.ifPresent(store -> {
            store.streams().remove(id);
            store.runs().forgetProgress(id);
            if (id.hasOwnJournal()) {
                store.journal(id.source()).clear();
            }
            if (!store.place().isShared()) {
                SentTables.file(store.folder(), id).delete();
            }
            if (id.comesFromNode()) {
                LaneSource.epochFile(store.folder(), id).delete();
            }
            if (store.streams().subscriptions().stream()
                    .noneMatch(other -> other.id().pipe().equals(id.pipe())
                            && other.id().source().equals(id.source()))) {
                StoredRoutes.of(store.place(), id).delete();
            }
        });
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (RowcastException failure) {
            failures.add(failure);
        }
    }
}
