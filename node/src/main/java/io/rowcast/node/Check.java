package io.rowcast.node;

import static io.rowcast.node.Examiner.attempt;
import static io.rowcast.node.Examiner.succeeds;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Capture;
import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.Database;
import io.rowcast.database.Link;
import io.rowcast.database.PublishingLink;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.Links;
import io.rowcast.node.plan.NotYetThere;
import io.rowcast.node.plan.Planner;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.sites.Network;
import io.rowcast.store.Journal;
import io.rowcast.store.StateStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Finds what would keep a configuration from running, and what running it would create. It changes nothing. */
public final class Check {
    private final NodeSettings settings;
    private final Links links;
    private final Optional<StateStore> state;
    private final Planner planner;
    private final Examiner examiner;

    /**
     * What a check found.
     *
     * @param actions what {@code run} would do, a sentence each
     * @param statements the SQL for that, by link
     * @param notes what the databases' owners should know
     */
    public record Findings(
            List<Problem> problems, List<String> actions, Map<String, List<String>> statements, List<String> notes) {}

    private Check(NodeSettings settings, Links links, Optional<StateStore> state) {
        this.settings = settings;
        this.links = links;
        this.state = state;
        this.planner = new Planner(settings, links, state);
        this.examiner = new Examiner(settings, links, state, planner);
    }

    public static Findings of(NodeSettings settings) {
        Optional<StateStore> state = StateStore.openIfPresent(settings.state());
        try (Links links = new Links(settings)) {
            return new Check(settings, links, state).everything();
        } finally {
            state.ifPresent(StateStore::close);
        }
    }

    private Findings everything() {
        Set<Problem> problems = new LinkedHashSet<>(SiteChecks.unfit(settings));
        List<StreamId> streams = SiteChecks.examined(settings, state);
        List<String> notes = new ArrayList<>();
        Consumer<RowcastException> report = failure -> {
            if (failure instanceof NotYetThere absent) {
                notes.add(absent.note());
            } else {
                problems.addAll(failure.problems());
            }
        };
        settings.neighbours()
                .site()
                .ifPresent(site ->
                        succeeds(() -> Network.check(site, settings.state().folder()), report));
        Set<String> unreachable = unreachableLinks(report);
        Findings findings = new Findings(List.of(), new ArrayList<>(), new LinkedHashMap<>(), notes);
        Map<String, Map<TableName, Table>> read = new LinkedHashMap<>();
        for (StreamId id : streams) {
            if (id.comesFromNode()
                    && attempt(() -> links.lanes().incoming(id).isReady(), report)
                            .filter(ready -> ready)
                            .isEmpty()) {
                findings.notes().add("stream " + id + " can be checked only once its node has told of its tables");
            } else if (!unreachable.contains(id.source()) && !unreachable.contains(id.target())) {
                attempt(
                                () -> settings.sends(id)
                                        ? describeSending(id, findings, problems)
                                        : describeStream(id, findings, problems),
                                report)
                        .filter(tables -> Scope.isCaptured(settings, id) && !id.hasOwnJournal())
                        .ifPresent(tables ->
                                tables.forEach(table -> read.computeIfAbsent(id.source(), link -> new LinkedHashMap<>())
                                        .put(table.name(), table)));
            }
        }
        read.forEach((link, tables) ->
                succeeds(() -> describeSource(link, List.copyOf(tables.values()), findings, problems), report));
        state.ifPresent(store -> findings.notes().addAll(Cautions.leftovers(settings, store)));
        findings.notes().addAll(Cautions.of(settings, true));
        return new Findings(List.copyOf(problems), findings.actions(), findings.statements(), findings.notes());
    }

    private Set<String> unreachableLinks(Consumer<RowcastException> report) {
        Set<String> unreachable = new HashSet<>();
        Set<String> tried = new HashSet<>();
        BiConsumer<String, Supplier<Link>> reach = (name, link) -> {
            if (tried.add(name) && !succeeds(() -> link.get().reach(), report)) {
                unreachable.add(name);
            }
        };
        for (PipeSettings pipe : settings.pipes().values()) {
            if (settings.sharesSource(pipe)) {
                reach.accept(pipe.from(), () -> links.from(pipe.from()));
            }
            pipe.to().stream()
                    .filter(settings::isOwn)
                    .forEach(link -> reach.accept(link, () -> links.to(new StreamId(pipe.name(), pipe.from(), link))));
        }

        return unreachable;
    }

    private List<Table> describeSending(StreamId id, Findings findings, Set<Problem> problems) {
        SourcePlan source = examiner.examine(id);
        addStops(id, source, problems);
        // It prepares the lookups that run here.
        planner.wire(id, source, table -> false);
        if (examiner.isNew(id)) {
            findings.actions()
                    .add("send pipe " + id.pipe() + " to "
                            + planner.pipe(id).to().stream()
                                    .filter(link -> !settings.isOwn(link))
                                    .collect(joining(", ")));
        }
        return source.tables();
    }

    private static void addStops(StreamId id, SourcePlan source, Set<Problem> problems) {
        source.captured().values().stream()
                .filter(table -> table.broken().isPresent())
                .forEach(table ->
                        problems.addAll(Continuity.brokenTable(id, table).problems()));
        problems.addAll(source.news().refusals());
    }

    private List<Table> describeStream(StreamId id, Findings findings, Set<Problem> problems) {
        StreamPlan plan = examiner.plan(id);
        addStops(id, plan.source(), problems);
        findings.notes().addAll(links.from(id.source()).awaited());
        problems.addAll(links.from(id.source()).misnomers());
        if (!plan.typeStatements().isEmpty()) {
            findings.actions().add("create or extend enums and domains on " + id.target());
            addStatements(findings, id.target(), plan.typeStatements());
        }
        if (links.to(id) instanceof PublishingLink target) {
            findings.actions()
                    .add("publish " + target.form() + " to " + id.target() + ": "
                            + Words.tables(plan.destinations().stream()
                                    .map(Destination::name)
                                    .toList()));
            succeeds(target::probe, failure -> problems.addAll(failure.problems()));
        } else {
            describeTables(id, plan, findings);
        }
        Optional<Position> shared = examiner.sharedPosition(id);
        Set<TableName> loaded = shared.map(Position::loaded).orElse(Set.of());
        List<TableName> toLoad = plan.toLoad().stream()
                .map(Destination::name)
                .filter(table -> !loaded.contains(table))
                .toList();
        if (examiner.isNew(id) && links.publishing(id.target()).isPresent()) {
            findings.actions().add("keep the position of " + id + ", and a copy of its rows, in the state folder");
        } else if (examiner.isNew(id) && shared.isEmpty()) {
            findings.actions()
                    .add("keep the position of " + id + " in "
                            + links.to(id).positionPlace()
                            + (links.to(id) instanceof Database ? " on " + id.target() : ""));
        }
        if (!Scope.isCaptured(settings, id)) {
            findings.actions().add("resync " + id + ", reading its source and installing nothing there");
        } else if (!toLoad.isEmpty() && planner.pipe(id).load() == PipeSettings.Load.AUTO) {
            findings.actions().add("load " + id + ": " + Words.tables(toLoad));
        }
        return plan.source().tables();
    }

    private void describeTables(StreamId id, StreamPlan plan, Findings findings) {
        if (!plan.alterStatements().isEmpty()) {
            findings.actions().add("add or widen columns on " + id.target());
            addStatements(findings, id.target(), plan.alterStatements());
        }
        if (!plan.toCreate().isEmpty()) {
            findings.actions()
                    .add("create on " + id.target() + ": "
                            + Words.tables(
                                    plan.toCreate().stream().map(Table::name).toList()));
            addStatements(findings, id.target(), links.to(id).createStatements(plan.toCreate()));
        }
    }

    private void describeSource(String link, List<Table> tables, Findings findings, Set<Problem> problems) {
        CaptureMethod method = links.method(link);
        Optional<Capture> former = state.flatMap(store -> store.journal(link).source())
                .map(Journal.Source::capture)
                .filter(capture -> capture != links.capture(link));
        former.ifPresent(capture -> {
            findings.actions()
                    .add(
                            0,
                            "then remove from " + link + ": "
                                    + links.source(link).method(capture).means());
            problems.addAll(method.check(tables));
        });
        Set<TableName> captured = state.stream()
                .flatMap(store -> store.journal(link).tables().stream())
                .filter(table -> table.broken().isEmpty() && former.isEmpty())
                .map(table -> table.table().name())
                .collect(toSet());
        List<Table> fresh = tables.stream()
                .filter(table -> !captured.contains(table.name()))
                .toList();
        findings.notes().addAll(method.notes(tables));
        if (!fresh.isEmpty()) {
            findings.actions()
                    .add(
                            0,
                            "capture on " + link + ", with " + method.means() + ": "
                                    + Words.tables(
                                            fresh.stream().map(Table::name).toList()));
            addStatements(findings, link, method.statements(fresh));
        }
        if (!settings.state().isHeld()) {
            examiner.checkCapture(link);
        }
    }

    private static void addStatements(Findings findings, String link, List<String> statements) {
        findings.statements().computeIfAbsent(link, each -> new ArrayList<>()).addAll(statements);
    }
}
