package io.rowcast.node.settings;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Environment;
import io.rowcast.config.Input;
import io.rowcast.config.Setting;
import io.rowcast.config.Yaml;
import io.rowcast.config.YamlText;
import io.rowcast.core.Hashing;
import io.rowcast.store.Edits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A file with the values that were set by name laid over it. No variable is filled in.
 *
 * <p>Each value remembers a digest of the file's own, and has lapsed once that is another. Those of tables go on last. One that
 * is older than a value of {@code tables} lies dormant under that, so that unsetting a mistake brings back a filter or a mask.
 */
public final class Overlay {
    private final ConfigFile file;
    private final Map<String, String> environment;
    private final Edits.InForce edits;
    private final List<Edits.Entry> standing = new ArrayList<>();
    private final List<Edits.Entry> lapsed = new ArrayList<>();

    private final Yaml root;

    Overlay(ConfigFile file, Map<String, String> environment, Edits.InForce edits) {
        this.file = file;
        this.environment = environment;
        this.edits = edits;
        Yaml laid = file.root();
        for (Edits.Entry entry : edits.entries()) {
            laid = pathOf(entry).item() == null ? lay(entry, laid) : laid;
        }
        for (Edits.Entry entry : edits.entries()) {
            laid = pathOf(entry).item() == null ? laid : lay(entry, laid);
        }
        this.root = laid;
    }

    private static InputPath pathOf(Edits.Entry entry) {
        return InputPath.parse(entry.entity(), entry.input());
    }

    private Yaml lay(Edits.Entry entry, Yaml below) {
        InputPath path = pathOf(entry);
        Edits.Standing set = requireNonNull(entry.standing());
        boolean dormant = path.item() != null
                && standing.stream()
                        .anyMatch(later -> later.id() > entry.id()
                                && later.entity().equals(entry.entity())
                                && later.input().equals(PipeInputs.TABLES.name()));
        if (!digest(path.valueIn(file.root())).equals(set.basis()) || !(dormant || path.hasRoomIn(below))) {
            lapsed.add(entry);
        } else if (!dormant) {
            standing.add(entry);
            Yaml value = ConfigFile.value(set.value(), "edit " + entry.id(), -entry.id());
            return path.placeIn(below, Optional.of(value).filter(given -> !(given instanceof Yaml.Empty)));
        }
        return below;
    }

    /** The same however the value is quoted or laid out. */
    public static String digest(Optional<Yaml> value) {
        return Hashing.digest(value.map(Overlay::spelling).orElse(""));
    }

    private static String spelling(Yaml value) {
        return value.list().stream()
                .map(item -> YamlText.flow(item.replacing(each -> new Yaml.Scalar(0, each.text(), false))))
                .collect(joining(", "));
    }

    /** The same file under other edits. */
    public Overlay with(Edits.InForce others) {
        return new Overlay(file, environment, others);
    }

    /** With the links and pipes that the file has now. Its other sections are read only at a start. */
    public Overlay reread(Path path, Edits.InForce others) {
        ConfigFile now = ConfigFile.open(path);
        Yaml grafted = now.root();
        for (Input<?> section : NodeSettings.FIXED) {
            grafted = grafted.with(section.name(), file.root().at(section.name()));
        }
        return new Overlay(now.with(grafted), environment, others);
    }

    <T> T read(Function<Setting, T> reader) {
        return file.with(root).read(environment, reader);
    }

    public Yaml root() {
        return root;
    }

    /** The tree of the file alone. */
    public Yaml written() {
        return file.root();
    }

    public Environment environment() {
        return new Environment(environment);
    }

    /** Those that stand or lie dormant, and those whose lapse has yet to be recorded. */
    public Edits.InForce edits() {
        return edits;
    }

    public List<Edits.Entry> standing() {
        return Collections.unmodifiableList(standing);
    }

    public List<Edits.Entry> lapsed() {
        return Collections.unmodifiableList(lapsed);
    }
}
