package io.rowcast.transform;

import static java.util.stream.Collectors.toSet;

import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An entry of {@code columns}.
 *
 * @param rules the rule for each DML type that writes the column
 */
public record ColumnSettings(String name, Map<Dml, Rule> rules, boolean key, Location location) {
    private static final List<String> KINDS = List.of("copy", "const", "variable", "script");
    private static final List<String> KEYS = List.of("copy", "const", "variable", "script", "column", "when", "key");
    private static final List<String> UNSUPPORTED =
            List.of("remove", "hash", "map", "lookup", "multiply", "additive", "type", "on_invalid");

    static ColumnSettings copy(String name, Location location) {
        Rule copy = new Rule.Copy(name);
        return new ColumnSettings(name, Map.of(Dml.INSERT, copy, Dml.UPDATE, copy, Dml.DELETE, copy), false, location);
    }

    static ColumnSettings read(String name, Setting setting, boolean softDelete) {
        Map<Dml, Rule> rules = new EnumMap<>(Dml.class);
        boolean key = false;
        for (Setting item : setting.list()) {
            Set<Dml> when = Set.of(Dml.values());
            Rule rule;
            if (item.isMap()) {
                Section section = item.section(KEYS, UNSUPPORTED);
                rule = rule(name, section);
                key |= section.optional("key").map(Setting::flag).orElse(false);
                when = section.optional("when").map(ColumnSettings::when).orElse(when);
            } else {
                rule = new Rule.Copy(item.name());
            }
            if (!softDelete && when.equals(Set.of(Dml.DELETE))) {
                item.refuse(
                        "column " + name + " has a rule for deletes alone, but a delete writes no columns",
                        "set `on_delete: update`, or remove the rule");
            }
            for (Dml dml : Dml.values()) {
                if (when.contains(dml) && rules.put(dml, rule) != null) {
                    item.refuse(
                            "column " + name + " has two rules for "
                                    + dml.name().toLowerCase(Locale.ROOT),
                            "give each rule a `when` of its own");
                }
            }
        }
        return new ColumnSettings(name, rules, key, setting.location());
    }

    private static Set<Dml> when(Setting setting) {
        return setting.list().stream().map(item -> item.choice(Dml.class)).collect(toSet());
    }

    private static Rule rule(String name, Section section) {
        Optional<Setting> column = section.optional("column");
        Rule rule = section.oneOf(KINDS)
                .map(kind -> rule(
                        kind, section.required(kind), column.map(Setting::name).orElse(name)))
                .orElse(new Rule.Constant(null));
        if (!(rule instanceof Rule.OldValue)) {
            column.ifPresent(stray ->
                    stray.refuse("`column` goes only with `variable: old_column_value`", "remove it, or use `copy`"));
        }
        return rule;
    }

    private static Rule rule(String kind, Setting value, String oldColumn) {
        return switch (kind) {
            case "copy" -> new Rule.Copy(value.name());
            case "const" -> new Rule.Constant(value.literal());
            case "script" -> new Rule.OfScript(value.name());
            default -> {
                Variable variable = value.choice(Variable.class, "batch_id", "batch_start_time", "source_catalog_name");
                yield variable == Variable.OLD_COLUMN_VALUE
                        ? new Rule.OldValue(oldColumn)
                        : new Rule.OfVariable(variable);
            }
        };
    }
}
