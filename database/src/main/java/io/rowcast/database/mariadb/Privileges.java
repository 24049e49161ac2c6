package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.PositionTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What stands in the way of using a link, by its tables' engines and the grants of the user and its active roles. */
final class Privileges {
    static final List<String> FOR_TRIGGERS = List.of("SELECT", "TRIGGER");

    private static final String NAME = "(\\*|\"(?:[^\"]|\"\")*+\"|`(?:[^`]|``)*+`)";
    private static final Pattern GRANT = Pattern.compile("GRANT (.*?) ON " + NAME + "\\." + NAME + " TO ");
    private static final List<String> WRITE = List.of("SELECT", "INSERT", "UPDATE", "DELETE");

    private final Server server;
    private final Connection connection;
    private final List<String> grants;
    private final List<Problem> problems = new ArrayList<>();
    private @Nullable Map<TableName, String> engines;

    Privileges(Server server, Connection connection) throws SQLException {
        this.server = server;
        this.connection = connection;
        this.grants = Server.list(connection, "SHOW GRANTS", row -> row.getString(1));
    }

    /** For tables that a new cascade may have brought in since the link was checked. */
    static void requireOnAll(Server server, Collection<TableName> tables, List<String> needed) {
        List<Problem> lacking = server.call(connection -> {
            Privileges privileges = new Privileges(server, connection);
            for (TableName table : tables) {
                privileges.require(table.name(), needed);
            }
            return privileges.problems();
        });
        if (!lacking.isEmpty()) {
            throw RowcastException.setup(lacking);
        }
    }

    List<Problem> ofTarget(List<Table> existing, List<Table> missing) throws SQLException {
        for (Table table : existing) {
            requireInnodb(table.name());
            require(table.name().name(), WRITE);
            if (!server.isMariadb()) {
                // MySQL hides a table's triggers otherwise, and writes that fire one must not be folded.
                require(table.name().name(), List.of("TRIGGER"));
            }
        }
        require(PositionTable.NAME, WRITE);
        if (!Server.exists(connection, PositionTable.NAME)) {
            require(PositionTable.NAME, List.of("CREATE"));
        }
        for (Table table : missing) {
            require(
                    table.name().name(),
                    Stream.concat(Stream.of("CREATE"), WRITE.stream()).toList());
            Stream.concat(Stream.of(table.name().name()), table.columnNames().stream())
                    .filter(name -> name.length() > CreateStatements.LONGEST_NAME
                            || name.endsWith(" ")
                            || name.codePoints().anyMatch(Character::isSupplementaryCodePoint))
                    .forEach(
                            name -> add(
                                    "table " + table.name() + " cannot be created with the name `" + name + "`",
                                    "give it another under `into`: of at most 64 characters, with no emoji and no space at the end"));
        }
        return problems;
    }

    List<Problem> ofSource(List<Table> tables) throws SQLException {
        Map<TableName, Table> all = new Catalog(server, connection).tables();
        Set<TableName> triggered = new LinkedHashSet<>();
        TriggerWeight weight = new TriggerWeight();
        for (Table table : tables) {
            requireInnodb(table.name());
            Cascades cascades = new Cascades(table, all);
            requireDerivable(table, cascades.obstacles(), cascades.unseen(), FOR_TRIGGERS);
            table.columns().stream()
                    .filter(column -> column.origin() == Column.Origin.COMPUTED && !server.isMariadb())
                    .forEach(column -> add(
                            "column " + column.name() + " of table " + table.name()
                                    + " is generated, and MySQL's triggers cannot read such a column",
                            "use `capture: log`, or leave the table out"));
            triggered.add(table.name());
            triggered.addAll(cascades.ancestors());
            weight.add(table, cascades);
        }
        boolean cascaded =
                tables.stream().anyMatch(table -> table.foreignKeys().stream().anyMatch(ForeignKey::changesChildren));
        if (cascaded) {
            capturedBesides(tables, all).forEach(table -> weight.add(table, new Cascades(table, all)));
        }
        weight.obstacle()
                .ifPresent(obstacle ->
                        add(obstacle, "use `capture: log`, or capture fewer of the tables that these cascades reach"));
        for (TableName table : triggered) {
            require(table.name(), FOR_TRIGGERS);
        }
        for (String own : List.of(CaptureObjects.CHANGE, CaptureObjects.CAPTURE)) {
            requireOnOwn(
                    own,
                    Stream.concat(Stream.of("CREATE", "DROP"), WRITE.stream()).toList());
        }
        if (cascaded
                && Server.list(
                                connection,
                                "SHOW GLOBAL VARIABLES LIKE 'enable_cascade_triggers'",
                                row -> row.getString(2))
                        .contains("ON")) {
            add(
                    "the server fires triggers for cascades, which Rowcast would then record twice",
                    "set enable_cascade_triggers = OFF on the server");
        }
        if (Sql.test(connection, "SELECT @@log_bin AND NOT @@log_bin_trust_function_creators") && !has("", "SUPER")) {
            add(
                    "the server keeps a binary log, and lets only a user with SUPER create triggers",
                    "set log_bin_trust_function_creators = ON on the server");
        }
        return problems;
    }

    /** An ancestor that is {@code unseen} for want of a grant needs only that grant. */
    void requireDerivable(Table table, List<String> obstacles, Set<TableName> unseen, List<String> needed)
            throws SQLException {
        int before = problems.size();
        for (TableName ancestor : unseen) {
            require(ancestor.name(), needed);
        }
        if (problems.size() == before) {
            obstacles.forEach(obstacle -> add(
                    obstacle, "make that constraint RESTRICT, or leave table " + table.name() + " out of the pipe"));
        }
    }

    private Stream<Table> capturedBesides(List<Table> tables, Map<TableName, Table> all) throws SQLException {
        Set<TableName> captured = new LinkedHashSet<>();
        new Catalog(server, connection)
                .triggers().stream()
                        .filter(trigger -> trigger.name().startsWith(CaptureObjects.prefix(trigger.table())))
                        .forEach(trigger -> captured.add(trigger.table()));
        tables.forEach(table -> captured.remove(table.name()));
        return all.values().stream().filter(table -> captured.contains(table.name()));
    }

    List<Problem> problems() {
        return problems;
    }

    void requireInnodb(TableName table) throws SQLException {
        if (engines == null) {
            engines = new Catalog(server, connection).engines();
        }
        String engine = engines.getOrDefault(table, "InnoDB");
        if (!engine.equalsIgnoreCase("InnoDB")) {
            add(
                    "table " + table + " uses " + engine + ", and only plain InnoDB tables can be replicated exactly",
                    "run ALTER TABLE " + Server.sql(table).replace('"', '`')
                            + (engine.contains(" ") ? " DROP SYSTEM VERSIONING" : " ENGINE = InnoDB")
                            + ", or leave the table out");
        }
    }

    void require(String table, List<String> privileges) throws SQLException {
        String lacking = lacking(table, privileges);
        if (!lacking.isEmpty()) {
            lack(lacking, "table " + table, lacking + " ON `" + server.database() + "`.*");
        }
    }

    /** Asks for nothing on the application's tables. A grant on a table that is not there yet must include CREATE. */
    void requireOnOwn(String table, List<String> privileges) throws SQLException {
        String lacking = lacking(table, privileges);
        if (!lacking.isEmpty()) {
            lack(lacking, "table " + table, String.join(", ", privileges) + " ON `" + server.database() + "`." + table);
        }
    }

    private String lacking(String table, List<String> privileges) {
        return privileges.stream().filter(privilege -> !has(table, privilege)).collect(joining(", "));
    }

    /** Any one of these will do, and the first is the one to ask for. */
    void requireOnServer(String... alternatives) throws SQLException {
        if (grants.stream()
                .map(GRANT::matcher)
                .filter(Matcher::lookingAt)
                .filter(grant -> grant.group(2).equals("*"))
                .flatMap(grant -> Stream.of(grant.group(1).split(", ?")))
                .noneMatch(granted -> granted.equals("ALL PRIVILEGES")
                        || List.of(alternatives).contains(granted))) {
            lackOnServer(alternatives[0]);
        }
    }

    void lackOnServer(String privilege) throws SQLException {
        lack(privilege, "the server", privilege + " ON *.*");
    }

    private void lack(String privileges, String where, String grant) throws SQLException {
        String user = Sql.one(connection, "SELECT current_user()", row -> row.getString(1));
        add(
                "user " + user + " lacks " + privileges + " on " + where,
                "run GRANT %s TO '%s'".formatted(grant, user.replaceFirst("@(?=[^@]*$)", "'@'")));
    }

    /** Whether the catalog shows every trigger, view and function of the database. */
    boolean seesAllCode() {
        return has("*", "TRIGGER") && (has("*", "EXECUTE") || has("*", "ALTER ROUTINE"));
    }

    private boolean has(String table, String privilege) {
        return grants.stream().map(GRANT::matcher).filter(Matcher::lookingAt).anyMatch(grant -> {
            List<String> granted = List.of(grant.group(1).split(", "));
            boolean everywhere = grant.group(2).equals("*");
            boolean reaches = everywhere
                    || (covers(unquote(grant.group(2)))
                            && (grant.group(3).equals("*")
                                    || unquote(grant.group(3)).equals(table)));
            return reaches
                    && (everywhere || !table.isEmpty())
                    && (granted.contains(privilege) || granted.contains("ALL PRIVILEGES"));
        });
    }

    /** A grant names databases as LIKE does. */
    private boolean covers(String pattern) {
        return server.database()
                .matches(Pattern.compile("\\\\?(.)")
                        .matcher(pattern)
                        .replaceAll(found -> Matcher.quoteReplacement(
                                found.group().equals("%")
                                        ? ".*"
                                        : found.group().equals("_") ? "." : Pattern.quote(found.group(1)))));
    }

    private static String unquote(String name) {
        String quote = name.substring(0, 1);
        return name.substring(1, name.length() - 1).replace(quote + quote, quote);
    }

    void add(String what, String fix) {
        problems.add(new Problem(server.subject() + ": " + what, fix));
    }
}
