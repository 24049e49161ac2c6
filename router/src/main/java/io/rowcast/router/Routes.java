package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.config.Location;
import io.rowcast.core.EventTraits;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.TableOrder;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.script.ScriptException;
import io.rowcast.store.Shadow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The filters and routes of one pipe, checked against one source. */
public final class Routes {
    private final Map<TableName, Rule> rules;
    private final List<Rule.Claims> claims;
    private final Set<TableName> inPipe;
    private final Map<TableName, List<Rule.Claims>> claimsByTable;
    private final Map<Integer, List<Rule>> dependants = new HashMap<>();

    /**
     * A table of the pipe.
     *
     * @param maskedColumns those whose values no message may show, spelled as in the table
     */
    public record Entry(Table table, RouteSettings settings, Set<String> maskedColumns, EventTraits events) {
        public Entry(Table table, RouteSettings settings, Set<String> maskedColumns) {
            this(table, settings, maskedColumns, EventTraits.NONE);
        }
    }

    /** In {@code rules} a parent comes before its children. */
    Routes(Map<TableName, Rule> rules, List<Rule.Claims> claims, Set<TableName> inPipe) {
        this.rules = rules;
        this.claims = claims;
        this.inPipe = inPipe;
        this.claimsByTable = claims.stream()
                .collect(Collectors.groupingBy(each -> each.table().name()));
        for (TableName name :
                TableOrder.of(rules.values().stream().map(Rule::table).toList()).parentsFirst()) {
            if (rule(name).selector() instanceof Rule.Linked linked) {
                dependants
                        .computeIfAbsent(linked.claims().slot(), slot -> new ArrayList<>())
                        .add(rule(name));
            }
        }
    }

    /**
     * Checks every rule. The result must not be used to route if there was a problem.
     *
     * @param findSourceTable finds a lookup or parent table by its name as typed
     * @param source runs query routes, for as long as the result is in use
     */
    public static Routes plan(
            List<Entry> tables,
            Function<String, Optional<Table>> findSourceTable,
            Queries source,
            Consumer<Problem> problems) {
        return new RulePlanner(tables, findSourceTable, source, problems).plan();
    }

    /** A script like {@code filter} that is given for one run. Fails as wrongly set up if it is not valid for the table. */
    public static Predicate<Row> filter(String script, Table table, Set<String> maskedColumns) {
        try {
            return RowScript.filter(
                            script,
                            new Blame(new Location("the command line", 1), "--source-filter", table, maskedColumns))
                    ::passes;
        } catch (ScriptException invalid) {
            throw RowcastException.setup(
                    "the source filter of table " + table.name() + " " + invalid.what(), invalid.fix());
        }
    }

    /** Whether every row goes to every target. */
    public boolean isPlain() {
        return rules.values().stream().allMatch(rule -> rule.fingerprint().isEmpty());
    }

    /** The lookup and parent tables outside the pipe, which must be captured too. */
    public List<Table> extraTables() {
        return rules.values().stream()
                .map(Rule::table)
                .filter(table -> !inPipe.contains(table.name()))
                .toList();
    }

    /** Changes when the table's rules do, or its ancestors'. Empty for a table that has none. */
    public String fingerprint(TableName table) {
        Rule rule = rules.get(table);
        return rule == null ? "" : rule.fingerprint();
    }

    /** The table, and the parent and lookup tables whose changes can move its rows. */
    public List<TableName> lineage(TableName table) {
        if (!(rule(table).selector() instanceof Rule.Linked linked)) {
            return List.of(table);
        }
        TableName other = linked.claims().table().name();
        return Stream.concat(
                        Stream.of(table),
                        linked.claims().externalId() == null ? lineage(other).stream() : Stream.of(other))
                .toList();
    }

    /** Whether nothing but a row of this table decides where it goes. */
    public boolean goesByRowAlone(TableName table) {
        Rule rule = rules.get(table);
        return rule == null || !rule.keepsRows();
    }

    /** Whether every target that gets a row of the key's child also gets the row that it refers to. */
    public boolean keepsWhole(ForeignKey key) {
        Rule child = rules.get(key.child());
        return fingerprint(key.parent()).isEmpty()
                || (child != null
                        && child.selector() instanceof Rule.Linked link
                        && link.claims().externalId() == null
                        && link.claims().table().name().equals(key.parent())
                        && link.columns().names().equals(key.columns())
                        && link.claims().key().names().equals(key.parentColumns()));
    }

    /** Whether a row goes to an external id, for a table that {@link #goesByRowAlone goes by its row alone}. */
    public boolean sends(TableName table, Row row, String externalId) {
        Rule rule = rule(table);
        return rule.passes(row)
                && ((Rule.Local) rule.selector())
                        .audience()
                        .apply(row, Set.of(externalId))
                        .includes(externalId);
    }

    /** The audience of each of these rows, by the source as it stands. It may scan lookup and parent tables. */
    public List<Audience> preview(Table table, List<Row> rows, Set<String> externalIds, RowReader source) {
        return new Preview(this, externalIds, source).audiences(rule(table.name()), rows);
    }

    Rule rule(TableName table) {
        return requireNonNull(rules.get(table), () -> "table " + table + " is not of this pipe");
    }

    /** Parents first. */
    Collection<Rule> rules() {
        return rules.values();
    }

    boolean isInPipe(TableName table) {
        return inPipe.contains(table);
    }

    /** Those of a parent come before those of its children. */
    List<Rule.Claims> claims() {
        return claims;
    }

    List<Rule.Claims> claimsOf(Rule rule) {
        return claimsByTable.getOrDefault(rule.table().name(), List.of());
    }

    /** In the order of their foreign keys to one another. */
    List<Rule> dependants(Rule.Claims of) {
        return dependants.getOrDefault(of.slot(), List.of());
    }

    boolean isInShadow(Rule rule) {
        return rule.keepsRows() || !claimsOf(rule).isEmpty();
    }

    static String digest(Stream<String> facts) {
        return HexFormat.of().formatHex(Shadow.digest(Row.of(facts.toArray(String[]::new))));
    }
}
