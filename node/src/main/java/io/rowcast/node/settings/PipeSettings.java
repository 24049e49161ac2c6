package io.rowcast.node.settings;

import io.rowcast.config.Excerpt;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.core.Capture;
import io.rowcast.core.Names;
import io.rowcast.core.StreamId;
import io.rowcast.feed.folder.FeedTable;
import io.rowcast.reconcile.Mode;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.reconcile.RepairSettings;
import io.rowcast.router.TableSelection;
import io.rowcast.transform.IntoSettings;
import io.rowcast.transform.MappingSettings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An entry of {@code pipes}. {@code from} and {@code to} name links that exist, or those of other nodes.
 *
 * @param capture empty if reconciliation alone keeps the pipe in step
 * @param reversed whether a {@link Reversal} has turned it against the direction in the file
 */
public record PipeSettings(
        String name,
        String from,
        List<String> to,
        TableSelection<TableSettings> tables,
        Optional<Capture> capture,
        RepairSettings repairs,
        List<Schedule> schedules,
        Load load,
        OnError onError,
        OnSchemaChange onSchemaChange,
        Optional<String> hashKey,
        OptionalLong maxBacklog,
        boolean reversed,
        Excerpt definition,
        Location location) {

    /** What happens to a row that cannot be applied. */
    public enum OnError {
        STOP,
        PARK
    }

    /** What happens when the source gains a column, a wider type, or a table that matches a pattern. */
    public enum OnSchemaChange {
        ADD,
        STOP,
        IGNORE
    }

    /** Whether a new stream begins by copying the rows that the source already has. */
    public enum Load {
        AUTO,
        NONE
    }

    static PipeSettings read(String name, Setting setting, Map<String, LinkSettings> known, boolean networked) {
        Set<String> links = known.keySet();
        Section pipe = setting.section(PipeInputs.KEYS);
        MappingSettings.Side side = pipe.get(PipeInputs.TRANSFORM_AT);

        String from = link(pipe.required(PipeInputs.FROM), links, networked);
        Set<String> to = new LinkedHashSet<>();
        for (Setting target : pipe.required(PipeInputs.TO).list()) {
            String link = link(target, links, networked);
            if (link.equals(from)) {
                target.refuse("pipe " + name + " has link " + link + " as both source and target", "name another link");
            } else if (!to.add(link)) {
                target.refuse("pipe " + name + " names the target " + link + " twice", "name it once");
            }
        }
        Ends ends = new Ends(
                name,
                address(from, known),
                to.stream().flatMap(link -> address(link, known).stream()).toList());
        if (ends.from().filter(Address.OfEndpoint.class::isInstance).isPresent()) {
            pipe.required(PipeInputs.FROM)
                    .refuse("link " + from + " is an endpoint, which only takes feeds", "put it in `to`");
        }
        TableSelection<TableSettings> tables = TableSelection.read(pipe, item -> TableSettings.read(item, side, ends));
        // What is new may need masking too, so a person looks at it first.
        boolean masks = tables.tables().stream()
                .anyMatch(item -> item.settings().mapping().masks());
        PipeSettings read = new PipeSettings(
                name,
                from,
                List.copyOf(to),
                tables,
                capture(pipe, ends),
                RepairSettings.read(pipe),
                schedules(pipe, tables, ends),
                pipe.get(PipeInputs.LOAD),
                pipe.get(PipeInputs.ON_ERROR),
                pipe.find(PipeInputs.ON_SCHEMA_CHANGE).orElse(masks ? OnSchemaChange.STOP : OnSchemaChange.ADD),
                pipe.find(PipeInputs.HASH_KEY),
                pipe.find(PipeInputs.MAX_BACKLOG).map(OptionalLong::of).orElse(OptionalLong.empty()),
                false,
                setting.excerpt(),
                setting.location());
        if (read.readsKafka()) {
            FromKafka.check(pipe, read, ends);
        }
        if (ends.to().stream().anyMatch(Address::takesBatches)
                && read.schedules().stream().anyMatch(each -> !each.repair() || each.mode() != Mode.FULL)) {
            pipe.required(PipeInputs.RECONCILE)
                    .refuse(
                            "pipe " + name
                                    + " publishes batches, so all that its schedule can do is to publish a whole cut",
                            "write `repair: true` and no `mode`; other targets can have a pipe of their own");
        }
        return read;
    }

    private static Optional<Address> address(String link, Map<String, LinkSettings> known) {
        return Optional.ofNullable(known.get(link)).map(LinkSettings::address).or(() -> Address.OfNode.parse(link));
    }

    private static List<Schedule> schedules(Section pipe, TableSelection<TableSettings> tables, Ends ends) {
        List<ModeSettings> modes =
                tables.tables().stream().map(item -> item.settings().modes()).toList();
        return pipe.find(PipeInputs.RECONCILE).orElse(List.of()).stream()
                .flatMap(item -> Schedule.read(item, modes).stream().peek(schedule -> {
                    if (schedule.mode() != Mode.FULL && (ends.isFromNode() || ends.isToNode())) {
                        item.refuse(
                                "mode " + schedule.mode().word() + " cannot cross to another node",
                                "use the full mode");
                    }
                }))
                .toList();
    }

    private static Optional<Capture> capture(Section pipe, Ends ends) {
        if (ends.from().orElse(null) instanceof Address.OfKafka of) {
            return Optional.of(of.takesBatches() ? Capture.BATCHES : Capture.EVENTS);
        }
        String usual = ends.isFromFolder() ? "files" : ends.isFromDirectory() ? "none" : "trigger";
        List<String> words = ends.isFromNode()
                ? List.of("trigger", "log", "files", "none")
                : usual.equals("trigger")
                        ? List.of("trigger", "log", "none")
                        : Stream.of(usual, "none").distinct().toList();
        String word = pipe.optional(PipeInputs.CAPTURE)
                .map(value -> value.word(words))
                .orElse(usual);
        if (word.equals("none") && (ends.isFromNode() || ends.isToNode())) {
            pipe.optional(PipeInputs.CAPTURE)
                    .orElse(pipe.required(PipeInputs.FROM))
                    .refuse(
                            "pipe " + ends.pipe()
                                    + " has no capture, and only a captured source can send to another node",
                            "capture its source; or let it fill a database of its own node, and send from there");
        }
        if (word.equals("none") && ends.to().stream().anyMatch(Address::takesBatches)) {
            pipe.optional(PipeInputs.CAPTURE)
                    .orElse(pipe.required(PipeInputs.FROM))
                    .refuse(
                            "pipe " + ends.pipe()
                                    + " has no capture, and so no batches to publish with `format: rowcast`",
                            "capture its source, or publish with `format: debezium`");
        }
        return Stream.of(Capture.values())
                .filter(capture -> capture.word().equals(word))
                .findFirst();
    }

    public Stream<String> ends() {
        return Stream.concat(Stream.of(from), to.stream());
    }

    /** The same at both ends of a stream once they have the same pipe. */
    public String edition() {
        return definition
                .with("from", List.of())
                .with("to", List.of())
                .with("hash_key", List.of())
                .digest();
    }

    /** As the node that receives it runs it. The sender has chosen its rows, and which changes of schema to follow. */
    PipeSettings arriving(StreamId id) {
        return new PipeSettings(
                name,
                id.source(),
                List.of(id.target()),
                tables.chosenElsewhere(TableSettings::unrouted),
                Optional.of(Capture.NODE),
                repairs,
                schedules,
                load,
                onError,
                OnSchemaChange.ADD,
                hashKey,
                maxBacklog,
                false,
                definition,
                location);
    }

    /** As one of its streams from Kafka runs it. Events bring the rows that were there already themselves, so nothing is loaded. */
    PipeSettings consumed(StreamId id) {
        return new PipeSettings(
                name,
                id.source(),
                List.of(id.target()),
                tables,
                capture,
                repairs,
                schedules,
                hasCuts() ? load : Load.NONE,
                onError,
                onSchemaChange,
                hashKey,
                maxBacklog,
                false,
                definition,
                location);
    }

    public boolean hasAuditTable() {
        return tables.tables().stream()
                .flatMap(item -> item.settings().mapping().into().stream())
                .anyMatch(IntoSettings::audit);
    }

    public boolean readsKafka() {
        return capture.filter(Capture::isKafka).isPresent();
    }

    /** Whether its source can show all its rows at one position. */
    public boolean hasCuts() {
        return !capture.equals(Optional.of(Capture.EVENTS));
    }

    public List<FeedTable> feeds() {
        return tables.tables().stream()
                .flatMap(item -> item.settings().feed().stream())
                .toList();
    }

    /** Leaves out the hash key. */
    @Override
    public String toString() {
        return "pipe " + name;
    }

    private static String link(Setting setting, Set<String> links, boolean networked) {
        String name = setting.name();
        // With no links at all, that problem has been told.
        if (links.isEmpty() || links.contains(name)) {
            return name;
        }
        if (name.contains(":")) {
            setting.refuse("a URL stands where the name of a link should", "put it under `links`, and name that link");
        } else if (Address.OfNode.parse(name).isPresent()) {
            if (!networked) {
                setting.refuse(
                        name + " names a link of other nodes, and this node takes none",
                        "add `node: {id: NAME, listen: HOST:PORT}`, or name a link of this file");
            }
            return Address.OfNode.parse(name).orElseThrow().name();
        } else {
            setting.refuse(
                    "there is no link " + name + "; the nearest is "
                            + Names.nearest(name, links).orElseThrow(),
                    name.contains(",")
                            ? "write several targets as [a, b]"
                            : "correct the name, or add it under `links`");
        }
        return name;
    }
}
