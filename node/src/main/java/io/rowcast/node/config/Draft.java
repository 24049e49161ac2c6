package io.rowcast.node.config;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Shape;
import io.rowcast.config.Yaml;
import io.rowcast.config.YamlText;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.node.settings.InputPath;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.Overlay;
import io.rowcast.node.settings.PipeInputs;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.router.TableSelection;
import io.rowcast.store.Edits;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the entries that an edit comes to, one input after another, and stores nothing. */
final class Draft {
    private static final Pattern LOOKS_LIKE_YAML = Pattern.compile("(?s)\\s*+([\\[{\"']|- ).*|.*(\n|: ).*");

    /** Those that a reversed pipe takes from its cutover, beside the inputs of its tables. */
    private static final List<Input<?>> TURNED = List.of(
            PipeInputs.FROM,
            PipeInputs.TO,
            PipeInputs.TABLES,
            TableSelection.EXCLUDE,
            PipeInputs.CAPTURE,
            PipeInputs.LOAD);

    private final Inspection seen;
    private final String entity;
    private final Edit edit;
    private final Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    private final List<Edits.Entry> entries = new ArrayList<>();
    private final Set<String> named = new HashSet<>();
    private Overlay overlay;

    Draft(Inspection seen, String entity, Edit edit) {
        this.seen = seen;
        this.entity = entity;
        this.edit = edit;
        this.overlay = seen.overlay();
    }

    /** None if the edit changes nothing. */
    List<Edits.Entry> entries() {
        Subject subject = seen.entities().subject(entity);
        if (subject.locked() != null) {
            throw new Refusal(
                    Refusal.Reason.READ_ONLY,
                    null,
                    entity + " cannot be edited here: " + subject.locked(),
                    "edit it there");
        }
        Map<String, String> shown = new HashMap<>();
        if (edit.changes().values().stream().anyMatch(Edit.Returned.class::isInstance)) {
            seen.values(subject).forEach(value -> shown.put(value.name(), value.value()));
        }
        // These decide which other inputs there are.
        List<String> first = List.of("url", PipeInputs.FROM.name(), PipeInputs.TABLES.name());
        edit.changes().entrySet().stream()
                .sorted(Comparator.comparing(change -> !first.contains(change.getKey())))
                .forEach(change -> {
                    if (!(change.getValue() instanceof Edit.Returned returned)) {
                        apply(change.getKey(), change.getValue());
                    } else if (!shown.containsKey(change.getKey()) || !returned.isStill(shown.get(change.getKey()))) {
                        apply(change.getKey(), returned.change());
                    }
                });
        validate();
        return entries;
    }

    private Entities entities() {
        return new Entities(overlay, seen.settings());
    }

    private void apply(String typed, Edit.Change change) {
        Subject subject = entities().subject(entity);
        if (change instanceof Edit.Unset && subject.find(typed).isEmpty()) {
            // This edit has taken its item away, or the file has made the link one of another kind.
            Optional<String> former =
                    seen.entities().subject(entity).find(typed).map(Subject.Slot::name);
            Optional<Edits.Entry> left = inForce(former.orElse(typed));
            left.ifPresent(entry -> add(entry.input(), Edits.Action.UNSET, entry.after(), null));
            if (former.isPresent() || left.isPresent()) {
                return;
            }
        }
        Subject.Slot slot = subject.slot(typed);
        requireEditable(slot);
        if (!named.add(slot.name())) {
            throw invalid(slot, "is given twice", "give it once");
        } else if (!(change instanceof Edit.Unset)) {
            set(subject, slot, change);
        } else if (inForce(slot.name()).isPresent()) {
            add(slot.name(), Edits.Action.UNSET, entities().shown(slot), null);
            // Those of items that went with `tables`.
            overlay.lapsed().stream()
                    .filter(entry -> !seen.overlay().lapsed().contains(entry))
                    .forEach(entry -> add(entry.input(), Edits.Action.UNSET, entry.after(), null));
        }
    }

    private Optional<Edits.Entry> inForce(String name) {
        return overlay.edits().entries().stream()
                .filter(entry -> entry.entity().equals(entity) && entry.input().equals(name))
                .findFirst();
    }

    private void requireEditable(Subject.Slot slot) {
        if (slot.input().editable() == Input.Editable.ENGINE) {
            throw new Refusal(
                    Refusal.Reason.READ_ONLY,
                    slot.name(),
                    "`" + slot.name() + "` is the engine's own, and cannot be edited",
                    "set " + new InputPath(entity, slot.path().item(), ModeSettings.START_FROM.name()).name()
                            + ", which overrides it once");
        } else if (seen.entities().pipe(entity).filter(PipeSettings::reversed).isPresent()
                && (slot.path().item() != null || TURNED.contains(slot.input()))) {
            throw new Refusal(
                    Refusal.Reason.READ_ONLY,
                    slot.name(),
                    entity + " was reversed by a cutover, which has decided `" + slot.name() + "`",
                    "first swap its `from` and `to` in the file");
        }
    }

    private void set(Subject subject, Subject.Slot slot, Edit.Change change) {
        Entities before = entities();
        Optional<Yaml> current = before.given(slot);
        Optional<Yaml> typed = parse(slot, change);
        Optional<Yaml> given = typed.map(value -> Secrets.restore(slot.name(), slot.input(), value, current));
        given.ifPresent(
                value -> Secrets.requireNoNewVariable(slot.name(), slot.input(), value, current, !edit.remote()));
        given.ifPresent(value -> Scripts.requireWellFormed(slot, value, overlay.environment()));
        if (edit.remote()) {
            Remote.requireAllowed(slot, given, current, holdsSecret(subject));
        }
        String text = given.map(YamlText::flow).orElse("");
        boolean masked = !text.equals(typed.map(YamlText::flow).orElse(""));
        // Whether a guess at a secret was right must not show.
        boolean repeats = before.edit(slot.path()).isPresent()
                && slot.input().overrides().isEmpty()
                && given.filter(value -> Secrets.holdsAny(slot.input(), value)).isEmpty();
        if ((masked || repeats) && text.equals(current.map(YamlText::flow).orElse(""))) {
            return;
        }
        String basis = Overlay.digest(slot.path().valueIn(overlay.written()));
        add(
                slot.name(),
                Edits.Action.SET,
                before.shown(slot),
                new Edits.Standing(text, basis, seen.settings().file().toString()));
    }

    private boolean holdsSecret(Subject subject) {
        return subject.slots().stream()
                .anyMatch(slot -> Stream.of(seen.overlay().root(), overlay.written())
                        .flatMap(root -> slot.path().valueIn(root).stream())
                        .anyMatch(value -> Secrets.holdsAny(slot.input(), value)));
    }

    /** Only a list or a map is YAML, so that a single value needs no quotes. */
    private static Optional<Yaml> parse(Subject.Slot slot, Edit.Change change) {
        if (change instanceof Edit.ToDefault) {
            return Optional.empty();
        }
        String text = change instanceof Edit.To to ? to.text() : ((Edit.Structure) change).json();
        Shape shape = slot.input().shape();
        int longest = shape.isStructured() ? ConfigFile.LARGEST : Edit.LONGEST_VALUE;
        if (text.length() > longest) {
            throw invalid(slot, "is longer than " + longest + " characters", "check that it is the right value");
        } else if (!shape.isStructured() && change instanceof Edit.Structure) {
            throw invalid(slot, "must be a single value", "send text, a number or a boolean");
        } else if (shape.isStructured() && LOOKS_LIKE_YAML.matcher(text).matches()) {
            try {
                Yaml value = ConfigFile.value(text, "the value of " + slot.name(), 1);
                if (value instanceof Yaml.Empty) {
                    throw invalid(slot, "has no value", "give it one");
                }
                return Optional.of(value);
            } catch (RowcastException unreadable) {
                throw new Refusal(Refusal.Reason.INVALID, slot.name(), unreadable.problems());
            }
        } else if (shape instanceof Shape.Many && text.contains(",")) {
            throw invalid(
                    slot,
                    "holds a comma outside a list",
                    "write several items as [a, b], and one with a comma in quotes");
        }
        return Optional.of(new Yaml.Scalar(1, text, true));
    }

    private static Refusal invalid(Subject.Slot slot, String what, String fix) {
        return new Refusal(Refusal.Reason.INVALID, slot.name(), "`" + slot.name() + "` " + what, fix);
    }

    private void add(String input, Edits.Action action, @Nullable String before, Edits.@Nullable Standing standing) {
        int id = overlay.edits().latest() + 1;
        Function<@Nullable String, Edits.Entry> entry =
                after -> new Edits.Entry(id, now, edit.who(), entity, input, action, before, after, standing);
        List<Edits.Entry> inForce = new ArrayList<>(overlay.edits().entries());
        inForce(input).ifPresent(inForce::remove);
        if (standing != null) {
            inForce.add(entry.apply(null));
        }
        overlay = overlay.with(new Edits.InForce(id, inForce));
        Entities after = new Entities(overlay, settingsSoFar());
        entries.add(
                entry.apply(after.subject(entity).find(input).map(after::shown).orElse(null)));
    }

    /** Some defaults follow from other inputs. Halfway through an edit, those need not fit together. */
    private NodeSettings settingsSoFar() {
        try {
            return seen.settings().from(overlay);
        } catch (RowcastException unfit) {
            return seen.settings();
        }
    }

    /** Where several values that were set no longer fit the file, each must be able to go by itself. */
    private void validate() {
        try {
            seen.settings().from(overlay);
        } catch (RowcastException invalid) {
            if (seen.trouble().isPresent()
                    && entries.stream().allMatch(entry -> entry.action() == Edits.Action.UNSET)) {
                return;
            }
            List<Problem> problems = new ArrayList<>(invalid.problems());
            List<String> blamed = new ArrayList<>();
            for (Edits.Entry entry : entries) {
                // The edit will have no number.
                String place =
                        new Location(String.valueOf(seen.settings().file().getFileName()), -entry.id()) + ": ";
                problems.replaceAll(problem -> {
                    if (!problem.what().startsWith(place)) {
                        return problem;
                    }
                    blamed.add(entry.input());
                    return new Problem(entity + ": " + problem.what().substring(place.length()), problem.fix());
                });
            }
            String only = entries.size() == 1 ? entries.get(0).input() : null;
            throw new Refusal(Refusal.Reason.INVALID, blamed.isEmpty() ? only : blamed.get(0), problems);
        }
    }
}
