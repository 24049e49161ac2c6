package io.rowcast.transform;

import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reads the rule of one item under a column. */
final class Rules {
    static final List<String> KINDS = List.of(
            "copy",
            "const",
            "variable",
            "script",
            "remove",
            "hash",
            "map",
            "lookup",
            "multiply",
            "additive",
            "copy_if_changed",
            "identity");

    /** The rules whose source column a {@code copy} beside them may name. */
    private static final List<String> WITH_COPY = List.of("hash", "map", "additive", "copy_if_changed");

    private static final List<String> MAP_KEYS = List.of("from", "values", "default");
    private static final Rule.Constant NULL = new Rule.Constant(null);

    private Rules() {}

    static Rule read(String name, Section section) {
        boolean copyOnlyNames =
                WITH_COPY.stream().anyMatch(kind -> section.optional(kind).isPresent());
        Rule rule = section.oneOf(KINDS.stream()
                        .filter(kind -> !copyOnlyNames || !kind.equals("copy"))
                        .toList())
                .map(kind -> rule(kind, name, section))
                .orElse(NULL);
        if (!(rule instanceof Rule.OldValue)) {
            section.optional("column")
                    .ifPresent(stray -> stray.refuse(
                            "`column` goes only with `variable: old_column_value`", "remove it, or use `copy`"));
        }
        if (!(rule instanceof Rule.ValueMap || rule instanceof Rule.Lookup)) {
            section.optional("default")
                    .ifPresent(stray -> stray.refuse(
                            "`default` goes only with `map` or `lookup`", "remove it, or use a script with `??`"));
        }
        return rule;
    }

    static Rule.Constant constant(Setting setting) {
        return new Rule.Constant(setting.literal());
    }

    private static Rule rule(String kind, String name, Section section) {
        Setting value = section.required(kind);
        return switch (kind) {
            case "copy" -> new Rule.Copy(value.name());
            case "const" -> constant(value);
            case "script" -> new Rule.OfScript(value.name());
            case "remove" -> onlyTrue(kind, value, new Rule.Remove());
            case "identity" -> onlyTrue(kind, value, new Rule.Identity());
            case "hash" -> new Rule.Hash(column(kind, name, section));
            case "additive" -> new Rule.Additive(column(kind, name, section));
            case "copy_if_changed" -> new Rule.CopyIfChanged(column(kind, name, section));
            case "map" -> map(name, value, section);
            case "lookup" ->
                new Rule.Lookup(
                        query(value),
                        section.optional("default").map(Rules::constant).orElse(NULL));
            case "multiply" -> multiply(value);
            default -> {
                Variable variable = value.choice(Variable.class);
                yield variable == Variable.OLD_COLUMN_VALUE
                        ? new Rule.OldValue(
                                section.optional("column").map(Setting::name).orElse(name))
                        : new Rule.OfVariable(variable);
            }
        };
    }

    private static Rule onlyTrue(String kind, Setting value, Rule rule) {
        if (!value.flag()) {
            value.refuse("`" + kind + "` can only be true", "give the column another rule, such as `copy`");
        }
        return rule;
    }

    /** {@code true} stands for the source column in {@code copy}, or else the one with the target column's name. */
    private static String column(String kind, String name, Section rule) {
        Setting value = rule.required(kind);
        Optional<Setting> copy = rule.optional("copy");
        if (Boolean.TRUE.equals(value.literal())) {
            return copy.map(Setting::name).orElse(name);
        } else if (copy.isPresent()) {
            value.refuse("both copy and " + kind + " name a source column", "write `" + kind + ": true`");
        }
        return value.name();
    }

    private static String query(Setting value) {
        if (value.isMap()) {
            value.refuse(
                    "a column's `lookup` is a query, not a map",
                    "write it as in `lookup: \"SELECT name FROM city WHERE id = :city_id\"`");
        }
        return value.name();
    }

    private static Rule map(String name, Setting map, Section rule) {
        Optional<Setting> from = rule.optional("copy");
        Optional<Setting> otherwise = rule.optional("default");
        Setting values = map;
        Map<String, Setting> entries = map.named();
        if (entries.values().stream().anyMatch(Setting::isMap)
                || (from.isEmpty() && (entries.containsKey("from") || entries.containsKey("values")))) {
            Section section = map.section(MAP_KEYS, List.of());
            from = section.optional("from").or(() -> rule.optional("copy"));
            otherwise = section.optional("default").or(() -> rule.optional("default"));
            values = section.required("values");
        } else if (entries.containsKey("default") && otherwise.isEmpty()) {
            // Taken as a listed value, it would let every unlisted one through unmasked.
            map.refuse(
                    "`default` stands among the values of `map`",
                    "put it beside `map`; to map the text 'default', write `map: {values: {default: ...}}`");
        }
        Map<String, Rule.Constant> table = new TreeMap<>();
        values.named().forEach((text, value) -> table.put(text, constant(value)));
        return new Rule.ValueMap(
                from.map(Setting::name).orElse(name),
                table,
                otherwise.map(Rules::constant).orElse(null));
    }

    private static Rule multiply(Setting value) {
        List<Rule.Constant> labels = new ArrayList<>();
        List<String> columns = new ArrayList<>();
        if (value.isMap()) {
            Setting listed = value.section(List.of("columns"), List.of()).required("columns");
            if (listed.isMap()) {
                listed.named().forEach((label, column) -> {
                    labels.add(new Rule.Constant(label));
                    columns.add(column.name());
                });
            } else {
                listed.list().forEach(column -> columns.add(column.name()));
                columns.forEach(column -> labels.add(new Rule.Constant(column)));
            }
        } else if (value.list().contains(value)) {
            return new Rule.MultiplyByQuery(value.name());
        } else {
            value.list().forEach(label -> labels.add(constant(label)));
        }
        if (labels.contains(NULL) || Set.copyOf(labels).size() < labels.size()) {
            value.refuse("`multiply` lists null, or one value twice", "list values that can each be part of a key");
        }
        return new Rule.Multiply(List.copyOf(labels), List.copyOf(columns));
    }
}
