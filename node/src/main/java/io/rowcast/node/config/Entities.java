package io.rowcast.node.config;

import static java.util.stream.Collectors.joining;

import io.rowcast.config.Excerpt;
import io.rowcast.config.Input;
import io.rowcast.config.Shape;
import io.rowcast.config.Yaml;
import io.rowcast.config.YamlText;
import io.rowcast.core.Capture;
import io.rowcast.core.Hashing;
import io.rowcast.core.Names;
import io.rowcast.core.StreamId;
import io.rowcast.node.settings.InputPath;
import io.rowcast.node.settings.LinkKind;
import io.rowcast.node.settings.LinkSettings;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.Overlay;
import io.rowcast.node.settings.PipeInputs;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.reconcile.Mode;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.reconcile.TableProgress;
import io.rowcast.store.Edits;
import io.rowcast.store.Runs;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The links and pipes of an overlay, with the values of their inputs as they may be shown. */
final class Entities {
    static final String PIPE = "pipe/";
    static final String LINK = "link/";

    private final Overlay overlay;
    private final NodeSettings settings;
    private final Map<String, Yaml> handed = new LinkedHashMap<>();
    private final Yaml root;

    /** The settings tell what follows from the overlay; if that is not valid, they are those of its file. */
    Entities(Overlay overlay, NodeSettings settings) {
        this.overlay = overlay;
        this.settings = settings;
        settings.neighbours()
                .handout()
                .ifPresent(handout -> handout.pipes().forEach((name, text) -> {
                    if (InputPath.treeOf(PIPE + name, overlay.root()).isEmpty()) {
                        handed.put(name, Excerpt.parse(text, handout.hub()).tree());
                    }
                }));
        Yaml pipes = overlay.root().at("pipes").orElse(new Yaml.Empty(1));
        for (Map.Entry<String, Yaml> pipe : handed.entrySet()) {
            pipes = pipes.with(pipe.getKey(), Optional.of(pipe.getValue()));
        }
        this.root = overlay.root().with("pipes", Optional.of(pipes));
    }

    static LinkKind kindOf(Yaml link, Overlay overlay) {
        String url = link.at("url").map(YamlText::typed).orElse("");
        return LinkKind.of(overlay.environment().expand(url).orElse(url));
    }

    /** The links and pipes in a tree, by their full names. */
    static Map<String, Yaml> trees(Yaml root) {
        Map<String, Yaml> trees = new LinkedHashMap<>();
        root.at("links").ifPresent(all -> all.values().forEach((name, tree) -> trees.put(LINK + name, tree)));
        root.at("pipes").ifPresent(all -> all.values().forEach((name, tree) -> trees.put(PIPE + name, tree)));
        return trees;
    }

    Set<String> names() {
        return trees(root).keySet();
    }

    Subject subject(String name) {
        if (!names().contains(name)) {
            String nearest = Stream.of(PIPE + name, LINK + name)
                    .filter(names()::contains)
                    .findFirst()
                    .or(() -> Names.nearest(name.substring(0, Math.min(name.length(), 200)), names()))
                    .orElseThrow();
            throw new Refusal(
                    Refusal.Reason.UNKNOWN_ENTITY,
                    null,
                    "there is no link or pipe " + Subject.quoted(name) + "; the nearest is " + nearest,
                    "take a name from `rowcast config list`; only the file can add one");
        }
        Yaml tree = InputPath.treeOf(name, root).orElseThrow();
        if (name.startsWith(LINK)) {
            LinkKind kind = kindOf(tree, overlay);
            return new Subject(name, word(kind), slots(name, null, kind.keys()).toList(), null);
        }
        String from = tree.at(PipeInputs.FROM.name()).map(YamlText::typed).orElse("");
        Optional<LinkKind> source = InputPath.treeOf(
                        LINK + overlay.environment().expand(from).orElse(from), root)
                .map(link -> kindOf(link, overlay));
        Shape.Keys table = TableSettings.keys(
                source.map(LinkKind.FOLDER::equals).orElse(true),
                source.filter(kind -> kind == LinkKind.DIRECTORY || kind == LinkKind.LDIF)
                        .isPresent());
        List<Subject.Slot> slots = Stream.concat(
                        slots(name, null, PipeInputs.KEYS),
                        InputPath.items(tree).stream().distinct().flatMap(item -> slots(name, item, table)))
                .filter(slot -> !slot.input().equals(TableSettings.NAME))
                .toList();
        String locked = settings.neighbours()
                .handout()
                .filter(unused -> isHanded(name))
                .map(handout -> "it is a pipe of the hub " + handout.hub())
                .orElse(null);
        return new Subject(name, "pipe", slots, locked);
    }

    private static Stream<Subject.Slot> slots(String entity, @Nullable String item, Shape.Keys keys) {
        return keys.inputs().stream().map(input -> new Subject.Slot(new InputPath(entity, item, input.name()), input));
    }

    private boolean isHanded(String entity) {
        return entity.startsWith(PIPE) && handed.containsKey(InputPath.ownName(entity));
    }

    Optional<PipeSettings> pipe(String entity) {
        return Optional.of(entity)
                .filter(name -> name.startsWith(PIPE))
                .map(name -> settings.pipes().get(InputPath.ownName(name)));
    }

    /** With its secrets. */
    Optional<Yaml> given(Subject.Slot slot) {
        return slot.path().valueIn(root);
    }

    Optional<Edits.Entry> edit(InputPath path) {
        return overlay.standing().stream()
                .filter(entry ->
                        entry.entity().equals(path.entity()) && entry.input().equals(path.name()))
                .findFirst();
    }

    /** Changes with what is shown of the entity, and gives nothing of a secret away. */
    String digest(Subject subject) {
        String shown = subject.slots().stream()
                .filter(slot -> slot.path().item() == null)
                .map(slot -> slot.name() + "=" + shown(slot) + "\n")
                .collect(joining());
        return Hashing.brief(shown);
    }

    @Nullable
    String shown(Subject.Slot slot) {
        return reversed(slot)
                .or(() -> given(slot).map(value -> Secrets.shown(slot.input(), value)))
                .or(() -> slot.input().usual().map(YamlText::typed))
                .or(() -> implied(slot))
                .orElse(null);
    }

    /** What a cutover has made of it. */
    private Optional<String> reversed(Subject.Slot slot) {
        return pipe(slot.path().entity())
                .filter(pipe -> pipe.reversed() && slot.input().editable() == Input.Editable.ANY)
                .map(pipe -> slot.input().equals(PipeInputs.FROM)
                        ? pipe.from()
                        : pipe.to().get(0));
    }

    /** A default that depends on other inputs. */
    private Optional<String> implied(Subject.Slot slot) {
        Optional<PipeSettings> pipe = pipe(slot.path().entity());
        if (slot.input().equals(LinkKind.EXTERNAL_ID)) {
            return settings.link(InputPath.ownName(slot.path().entity())).map(LinkSettings::externalId);
        } else if (slot.input().equals(PipeInputs.ON_SCHEMA_CHANGE)) {
            return pipe.map(known -> word(known.onSchemaChange()));
        } else if (slot.input().equals(PipeInputs.CAPTURE)) {
            return pipe.filter(known -> !known.readsKafka())
                    .map(known -> known.capture().map(Capture::word).orElse("none"));
        }
        return Optional.empty();
    }

    /** The engine's inputs have no value here. */
    List<Views.Value> values(Subject subject) {
        return subject.slots().stream().map(this::value).toList();
    }

    private Views.Value value(Subject.Slot slot) {
        Input<?> input = slot.input();
        InputPath path = slot.path();
        Optional<Edits.Entry> edit = edit(path)
                .or(() -> given(slot)
                        .flatMap(value -> isHanded(path.entity())
                                ? Optional.empty()
                                : overlay.standing().stream()
                                        .filter(entry -> entry.id() == -value.line())
                                        .findFirst()));
        String origin = "default";
        if (input.editable() == Input.Editable.ENGINE || reversed(slot).isPresent()) {
            origin = "engine";
        } else if (edit.isPresent()) {
            origin = "set";
        } else if (given(slot).isPresent()) {
            origin = isHanded(path.entity()) ? "hub" : "file";
        }
        return new Views.Value(
                slot.name(),
                path.item(),
                path.entity().startsWith(LINK) ? "link" : word(input.part()),
                input.shape().word(),
                input.shape() instanceof Shape.Choice choice ? choice.words() : List.of(),
                input.shape() instanceof Shape.Single single ? single.limits() : null,
                input.usualInWords().orElse(null),
                input.isRequired(),
                input.help(),
                shown(slot),
                origin,
                word(input.editable()),
                input.secrecy() == Input.Secrecy.WHOLE,
                input.overrides().stream()
                        .map(key -> new InputPath(path.entity(), path.item(), key).name())
                        .toList(),
                edit.map(Edits.Entry::who).orElse(null),
                edit.map(entry -> entry.at().toString()).orElse(null));
    }

    /** Each table's progress mark, by the name of its input. Where targets or tables differ, it lists them. */
    Map<String, String> marks(String entity, Runs runs) {
        Map<String, Map<String, String>> byItem = new HashMap<>();
        for (StreamId id : settings.streams()) {
            for (Mode mode :
                    entity.equals(PIPE + id.pipe()) ? List.of(Mode.INCREMENTAL, Mode.CHANGE_TABLE) : List.<Mode>of()) {
                runs.progress(id, mode.word()).stream()
                        .flatMap(file -> TableProgress.mark(file).stream())
                        .forEach(mark -> byItem.computeIfAbsent(mark.item(), item -> new TreeMap<>())
                                .put(mark.table() + " to " + id.target() + " by " + mode.word(), mark.value()));
            }
        }
        Map<String, String> marks = new TreeMap<>();
        for (String item : InputPath.treeOf(entity, root).map(InputPath::items).orElse(List.of())) {
            Map<String, String> own =
                    byItem.getOrDefault(overlay.environment().expand(item).orElse(item), Map.of());
            String name = new InputPath(entity, item, ModeSettings.PROGRESS.name()).name();
            if (Set.copyOf(own.values()).size() == 1) {
                marks.put(name, own.values().iterator().next());
            } else if (!own.isEmpty()) {
                marks.put(
                        name,
                        own.entrySet().stream()
                                .map(each -> each.getValue() + " (" + each.getKey() + ")")
                                .collect(joining(", ")));
            }
        }
        return marks;
    }

    static List<Views.Value> withMarks(List<Views.Value> values, Map<String, String> marks) {
        return values.stream()
                .map(value -> marks.containsKey(value.name()) ? value.with(marks.get(value.name())) : value)
                .toList();
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
