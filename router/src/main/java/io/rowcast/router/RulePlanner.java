package io.rowcast.router;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.NamedSql;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.router.RouteSettings.Text;
import io.rowcast.script.ScriptException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks each table's settings against the source, and makes its {@link Rule}. */
final class RulePlanner {
    private final Map<TableName, Routes.Entry> entries = new HashMap<>();
    private final Function<String, Optional<Table>> findSourceTable;
    private final Queries source;
    private final Consumer<Problem> problems;
    private final Map<TableName, Rule> rules = new LinkedHashMap<>();
    private final Map<List<Object>, Rule.Claims> claims = new LinkedHashMap<>();
    private final List<TableName> path = new ArrayList<>();
    private int slots;

    /** A route, and all that decides what it means. */
    private record Planned(Rule.Selector selector, List<String> meaning) {}

    RulePlanner(
            List<Routes.Entry> tables,
            Function<String, Optional<Table>> findSourceTable,
            Queries source,
            Consumer<Problem> problems) {
        tables.forEach(entry -> entries.put(entry.table().name(), entry));
        this.findSourceTable = findSourceTable;
        this.source = source;
        this.problems = problems;
    }

    Routes plan() {
        // By name, so that slots do not depend on the order of the file.
        entries.values().stream()
                .map(Routes.Entry::table)
                .sorted(Comparator.comparing(table -> table.name().toString()))
                .forEach(this::rule);
        claims.values().forEach(each -> rule(each.table()));
        return new Routes(rules, List.copyOf(claims.values()), entries.keySet());
    }

    private Rule rule(Table table) {
        Rule rule = rules.get(table.name());
        if (rule == null) {
            Routes.Entry entry = entries.get(table.name());
            path.add(table.name());
            rule = entry == null || entry.settings().equals(RouteSettings.NONE) ? Rule.plain(table) : routed(entry);
            path.remove(table.name());
            rules.put(table.name(), rule);
        }
        return rule;
    }

    private Rule routed(Routes.Entry entry) {
        RouteSettings settings = entry.settings();
        RowScript filter = settings.filter()
                .flatMap(text -> reported(() -> filter(entry, text)))
                .orElse(null);
        Planned route = settings.route()
                .flatMap(typed -> reported(() -> route(entry, typed)))
                .orElse(new Planned(Rule.Local.EVERYONE, List.of()));
        String fingerprint = Routes.digest(
                Stream.concat(Stream.of(settings.filter().map(Text::value).orElse("")), route.meaning().stream()));
        boolean local = route.selector() instanceof Rule.Local;
        return new Rule(entry.table(), filter, route.selector(), fingerprint, local ? 0 : ++slots, entry.events());
    }

    private <T> Optional<T> reported(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.SETUP) {
                throw failure;
            }
            failure.problems().forEach(problems);
            return Optional.empty();
        }
    }

    private static RowcastException refuse(Text at, String what, String fix) {
        return RowcastException.setup(List.of(at.location().problem(what, fix)));
    }

    private static Blame blame(Routes.Entry entry, String setting, Text text) {
        return new Blame(text.location(), setting, entry.table(), entry.maskedColumns());
    }

    private static RowScript filter(Routes.Entry entry, Text text) {
        RowScript script = compile(text, blame(entry, "filter", text), RowScript::filter);
        if (!script.canBeATest()) {
            throw refuse(
                    text,
                    "`filter` of table " + entry.table().name() + " does not give true or false",
                    "write a comparison, such as country == 'US'");
        }
        return script;
    }

    private static RowScript compile(Text text, Blame blame, BiFunction<String, Blame, RowScript> compiler) {
        try {
            return compiler.apply(text.value(), blame);
        } catch (ScriptException invalid) {
            throw refuse(
                    text,
                    "`" + blame.setting() + "` of table " + blame.table().name() + ": " + invalid.what(),
                    invalid.fix());
        }
    }

    private Planned route(Routes.Entry entry, RouteSettings.Route route) {
        Table table = entry.table();
        if (route instanceof RouteSettings.ByColumn typed) {
            String name = column(table, typed.column());
            Columns column = new Columns(table, List.of(name));
            Blame blame = blame(entry, "route", typed.column());
            return new Planned(
                    new Rule.Local(
                            (row, ids) -> column.audience(column.requireIn(row, blame)), false, table.column(name)),
                    List.of("column", name));
        } else if (route instanceof RouteSettings.ByScript typed) {
            RowScript script = compile(typed.script(), blame(entry, "route", typed.script()), RowScript::route);
            return new Planned(
                    new Rule.Local(script::audience, script.isPerTarget(), null),
                    List.of("script", typed.script().value()));
        } else if (route instanceof RouteSettings.ByQuery typed) {
            return new Planned(
                    new Rule.Asked(query(entry, typed.sql())),
                    List.of("query", typed.sql().value()));
        } else if (route instanceof RouteSettings.ByLookup typed) {
            Table lookup = table(typed.table());
            String externalId = column(lookup, typed.externalId());
            return link(
                    typed.table(),
                    table,
                    columns(table, typed.columns()),
                    lookup,
                    columns(lookup, typed.key()),
                    externalId);
        }
        return parent(table, (RouteSettings.ByParent) route);
    }

    private RowQuery query(Routes.Entry entry, Text text) {
        NamedSql typed = NamedSql.parse(text.value());
        List<String> names = typed.names().stream()
                .map(name -> column(entry.table(), new Text(name, text.location())))
                .toList();
        String subject = "the query in `route` of table " + entry.table().name();
        RowQuery query;
        try {
            query = new RowQuery(
                    source,
                    new NamedSql(typed.pieces(), names),
                    names.stream().distinct().toList(),
                    blame(entry, "route", text));
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.SETUP) {
                throw failure;
            }
            Problem reason = failure.problems().get(0);
            throw refuse(text, subject + " is not valid: " + reason.what(), reason.fix());
        }
        if (!query.hasResult()) {
            throw refuse(text, subject + " gives no column", "select the external ids");
        }
        return query;
    }

    private Planned parent(Table child, RouteSettings.ByParent typed) {
        Table parent = table(typed.table());
        if (path.contains(parent.name())) {
            String cycle = path.subList(path.indexOf(parent.name()), path.size()).stream()
                    .map(name -> name + " -> ")
                    .collect(joining());
            throw refuse(
                    typed.table(),
                    "the `parent` routes form a cycle: " + cycle + parent.name(),
                    "give one of these tables another route");
        }
        List<String> columns = columns(child, typed.columns());
        List<String> key = columns(parent, typed.key());
        List<List<List<String>>> references = child.foreignKeys().stream()
                .filter(each -> each.parent().equals(parent.name()))
                .filter(each -> columns.isEmpty() || each.columns().equals(columns))
                .filter(each -> key.isEmpty() || each.parentColumns().equals(key))
                .map(each -> List.of(each.columns(), each.parentColumns()))
                .distinct()
                .toList();
        if (references.size() == 1) {
            return link(
                    typed.table(),
                    child,
                    references.get(0).get(0),
                    parent,
                    references.get(0).get(1),
                    null);
        } else if (columns.isEmpty() || (key.isEmpty() && parent.key().isEmpty())) {
            throw refuse(
                    typed.table(),
                    "table " + child.name() + " has "
                            + (references.isEmpty() ? "no foreign key" : references.size() + " foreign keys") + " to "
                            + parent.name(),
                    "name the columns, as in {parent: {table: " + typed.table().value()
                            + ", columns: [...], key: [...]}}");
        }
        return link(typed.table(), child, columns, parent, key.isEmpty() ? parent.key() : key, null);
    }

    private Planned link(
            Text at, Table table, List<String> columns, Table other, List<String> key, @Nullable String externalId) {
        if (columns.size() != key.size()) {
            throw refuse(
                    at,
                    "`route` matches " + columns + " of table " + table.name() + " with " + key + " of " + other.name(),
                    "list as many columns on each side");
        }
        String origin = externalId == null ? "parent " + rule(other).fingerprint() : "lookup " + externalId;
        boolean enforced = table.foreignKeys().stream()
                .anyMatch(each -> each.parent().equals(other.name())
                        && each.columns().containsAll(columns)
                        && each.parentColumns().containsAll(key));
        List<Likeness> likenesses = key.stream()
                .map(name -> enforced && externalId == null
                        ? Likeness.of(other.name(), other.column(name), source)
                        : Likeness.EXACT)
                .toList();
        List<String> folding = likenesses.stream().allMatch(Likeness.EXACT::equals)
                ? List.of()
                : likenesses.stream().map(Likeness::name).toList();
        Rule.Claims shared = claims.computeIfAbsent(
                List.of(other.name(), key, origin, folding),
                unused -> new Rule.Claims(
                        ++slots,
                        other,
                        new Columns(other, key, likenesses),
                        externalId == null ? null : new Columns(other, List.of(externalId))));
        return new Planned(
                new Rule.Linked(new Columns(table, columns, likenesses), shared, enforced),
                Stream.of(List.of(origin, other.name().toString()), columns, key, folding)
                        .flatMap(List::stream)
                        .toList());
    }

    private Table table(Text typed) {
        Table found = findSourceTable
                .apply(typed.value())
                .orElseThrow(() -> refuse(
                        typed,
                        "`route` names table " + typed.value() + ", which the source does not have",
                        "correct the name"));
        Routes.Entry entry = entries.get(found.name());
        return entry == null ? found : entry.table();
    }

    private static List<String> columns(Table table, List<Text> typed) {
        return typed.stream().map(name -> column(table, name)).toList();
    }

    private static String column(Table table, Text typed) {
        return Names.find(typed.value(), table.columnNames(), name -> name)
                .orElseThrow(() -> refuse(
                        typed,
                        "`route` names column `" + typed.value() + "`, which table " + table.name() + " does not have"
                                + Names.nearest(typed.value(), table.columnNames())
                                        .map(name -> "; the nearest is `" + name + "`")
                                        .orElse(""),
                        "correct the name"));
    }
}
