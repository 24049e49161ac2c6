package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.Words;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.Json;
import io.rowcast.database.LinkSession;
import io.rowcast.database.PublishingLink;
import io.rowcast.database.SourceLink;
import io.rowcast.database.TargetLink;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.ModePlan;
import io.rowcast.node.plan.Planner;
import io.rowcast.node.plan.SchemaNews;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.reconcile.Ends;
import io.rowcast.reconcile.Finding;
import io.rowcast.reconcile.Findings;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.reconcile.Report;
import io.rowcast.reconcile.Undo;
import io.rowcast.store.RowFile;
import io.rowcast.store.Runs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Reconciles a stream's two ends as they stand, with no journal and nothing installed at the source. */
record Detached(StreamContext stream, StreamRun run) {
    void reconcile(boolean repairs) throws InterruptedException {
        try (Hold.Release unused = repairs ? stream.hold() : null;
                LinkSession session = target().openTarget()) {
            StreamPlan plan = repairs ? prepare(session) : plan(session).plan();
            if (repairs) {
                admitMasks(plan, session);
            }
            forgetProgressIfRestored(session);
            if (plan.toCreate().isEmpty()) {
                new Publishing(stream).enrol(plan);
            }
            run.reckon(plan, Report.Basis.AS_THEY_STOOD, reckoning -> {
                reckoning.compare(work -> look(plan, reckoning, work));
                if (repairs) {
                    Position at = session.position(stream.id()).orElseThrow();
                    reckoning.repair(
                            DatabaseTarget.on(stream.id(), session, plan.destinations(), stream.limits()),
                            at,
                            () -> {});
                    stamp(session, at);
                    reckoning.repaired();
                }
            });
        }
    }

    /** A raw value that repairs replace is a difference like any other, until one of them has. */
    private void admitMasks(StreamPlan plan, LinkSession session) {
        PipeSettings pipe = stream.planner().pipe(stream.id());
        ModePlan modes =
                ModePlan.of(pipe, plan.source(), stream.links().from(stream.id().source()));
        boolean replacesRows = !pipe.repairs().keepExtra()
                && plan.legs().stream()
                        .map(leg -> modes.of(leg.source()).settings().operations())
                        .allMatch(operations -> operations.contains(ModeSettings.Operation.UPDATE)
                                && operations.contains(ModeSettings.Operation.DELETE));
        MaskCheck.requireCleared(
                stream, plan, Map.of(), session, replacesRows ? MaskCheck.Rewrite.ALL : MaskCheck.Rewrite.SOME);
        new ClearColumns(stream, plan).noteAll();
    }

    /** Counts the repair on the target and in the state, so that a target which has lost it can be told. */
    private void stamp(LinkSession session, Position at) {
        Position next = at.at(at.batch());
        DatabaseTarget.move(stream.id(), session, at, next);
        session.commit();
        lastStamp().write(Long.toString(next.revision()), entries -> {});
    }

    private RowFile lastStamp() {
        return stream.state().runs().progress(stream.id(), "", "revision");
    }

    private void forgetProgressIfRestored(LinkSession session) {
        Position found = session.position(stream.id()).orElse(Position.DETACHED);
        session.rollback();
        if (found.isDetached()
                && lastStamp().exists()
                && !lastStamp().heading().equals(Long.toString(found.revision()))) {
            stream.state().runs().forgetProgress(stream.id());
        }
    }

    private TargetLink target() {
        return stream.links().to(stream.id());
    }

    /** A private copy gets the columns that it lacks even from a comparison, since it could not be read without them. */
    private Planner.Planned plan(LinkSession session) {
        if (!(target() instanceof PublishingLink)) {
            return stream.planner().detached(stream.id(), session);
        }
        synchronized (target()) {
            Planner.Planned planned = stream.planner().detached(stream.id(), session);
            if (planned.plan().alterStatements().isEmpty()) {
                return planned;
            }
            session.create(planned.plan().alterStatements());
            session.commit();
            return stream.planner().detached(stream.id(), session);
        }
    }

    /** Creates what the target lacks. Its position stands for no batch, and only keeps two repairs apart. */
    private StreamPlan prepare(LinkSession session) {
        StreamId id = stream.id();
        synchronized (target()) {
            Planner.Planned planned = plan(session);
            SchemaNews news = planned.plan().source().news();
            if (!news.refusals().isEmpty()) {
                throw new RowcastException(RowcastException.Kind.STOPPED, news.refusals(), null);
            }
            Continuity.requireDetached(id, planned.position());
            stream.state().schemas().know(id.pipe(), id.source(), news.known());
            if (!planned.plan().typeStatements().isEmpty()) {
                session.create(planned.plan().typeStatements());
                session.commit();
                planned = stream.planner().detached(id, session);
            }
            if (planned.position().isEmpty()) {
                DatabaseTarget.move(id, session, null, Position.DETACHED);
                // The rows that earlier runs left may have gone with the position.
                stream.state().runs().forgetProgress(id);
            }
            List<Table> missing = planned.plan().toCreate();
            if (missing.isEmpty()) {
                session.commit();
                return planned.plan();
            }
            stream.state().runs().forgetProgress(id);
            session.create(target().createStatements(missing));
            session.commit();
            run.note("created " + Words.tables(missing.stream().map(Table::name).toList()));
            return stream.planner().detached(id, session).plan();
        }
    }

    private void look(StreamPlan plan, Reckoning reckoning, Consumer<Ends> work) {
        run.phases().begin("snapshot");
        BiConsumer<Snapshot, Ends.Sieve> compare = (rows, sieve) -> {
            try (Snapshot copy = reckoning.openTarget()) {
                work.accept(reckoning.ends(rows, sieve, copy));
            }
        };
        if (stream.id().comesFromNode()) {
            try (Snapshot rows = Glimpses.take(stream, run.pace(), reckoning.sourceTables())) {
                compare.accept(rows, new Sieves.AtCut(plan.source().routes(), Optional.empty()));
            }
        } else {
            read(stream, plan.source(), reckoning.sourceTables(), compare);
        }
    }

    /** Opens a source of this node's as it stands, with what tells the stream's share of it. */
    static void read(StreamContext stream, SourcePlan plan, List<Table> tables, BiConsumer<Snapshot, Ends.Sieve> work) {
        SourceLink source = stream.links().from(stream.id().source());
        try (Snapshot rows = source.openSnapshot(tables);
                Snapshot linked = plan.routes().isPlain() ? null : source.openSnapshot(plan.tables())) {
            String externalId = stream.links().settings(stream.id().target()).externalId();
            work.accept(rows, new Sieves.Asking(plan.routes(), externalId, () -> requireNonNull(linked)));
        }
    }

    private boolean repairedAll(long runId) {
        return stream.state().runs().get(runId).map(Runs.Run::report).stream()
                .flatMap(report -> Json.read(report, Report.class).streams().stream())
                .filter(part -> part.target().equals(stream.id().target())
                        && stream.id().sourceLink().equals(part.source()))
                .anyMatch(part -> part.error() == null && new Report(List.of(part)).unresolved() == 0);
    }

    /** Puts back what a run deleted or overwrote here, if it did. That can be done once. */
    List<Report.OfTable> undo(long runId, Findings findings) throws InterruptedException {
        RowFile file = StreamRun.file(stream.state().runs(), runId, "undo", stream.id());
        if (!file.exists()) {
            return List.of();
        }
        run.phases().begin("undo");
        Undo undo = new Undo(file);
        try (Hold.Release unused = stream.hold();
                LinkSession session = target().openTarget()) {
            if (!target().hasCatalog()) {
                plan(session);
            }
            List<Destination> destinations = undo.destinations(target());
            Position at = session.position(stream.id())
                    .orElseThrow(() -> RowcastException.stopped(
                            "target " + stream.id().target()
                                    + " no longer has the stream's position, so it may not be the one that was repaired",
                            "restore its rows from a backup"));
            List<Report.OfTable> tables = undo.putBack(
                    destinations,
                    () -> target().openSnapshot(destinations.stream()
                            .map(Destination::table)
                            .toList()),
                    DatabaseTarget.on(stream.id(), session, destinations, stream.limits()),
                    at,
                    repairedAll(runId),
                    findings,
                    stream.limits().scratch());
            if (tables.stream().noneMatch(table -> table.count(Finding.Outcome.FAILED) > 0)
                    || destinations.stream().anyMatch(each -> !each.isKeyed())) {
                file.delete();
            }
            return tables;
        }
    }
}
