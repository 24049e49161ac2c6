package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Sql;
import io.rowcast.database.NamedType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reads the enums and domains of one database, and words the DDL that gives them to another. */
final class NamedTypes {
    /** A type comes after those that it is made of. */
    private static final String USED = """
            WITH RECURSIVE used (type, depth) AS (
                SELECT to_regtype(name)::oid, 0 FROM unnest(?::text[]) name
                UNION
                SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, depth + 1
                FROM used JOIN pg_type t ON t.oid = type AND (typtype = 'd' OR typelem <> 0))
            SELECT format_type(t.oid, NULL) AS name, typtype, format_type(typbasetype, typtypmod) AS base,
                   CASE WHEN pg_type_is_visible(t.oid) THEN '' ELSE nspname::text END AS schema,
                   ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) AS labels,
                   ARRAY(SELECT pg_get_expr(conbin, 0) FROM pg_constraint
                         WHERE contypid = t.oid AND contype = 'c' AND convalidated ORDER BY conname) AS checks
            FROM (SELECT type, max(depth) AS depth FROM used GROUP BY type) deepest
            JOIN pg_type t ON t.oid = type AND typtype IN ('e', 'd') JOIN pg_namespace n ON n.oid = typnamespace
            ORDER BY depth DESC, name""";

    private static final String OWN_LABELS = """
            SELECT enumlabel FROM pg_enum JOIN pg_type t ON t.oid = enumtypid
            WHERE t.oid = to_regtype(?) AND pg_has_role(typowner, 'USAGE')""";

    private final Connection connection;
    private final Adoption adoption;
    private final Set<String> created = new HashSet<>();
    private final Set<String> statements = new LinkedHashSet<>();

    NamedTypes(Server server, Connection connection) {
        this.connection = connection;
        this.adoption = new Adoption(server, connection, Set.of());
    }

    static List<NamedType> read(Connection connection, Collection<String> declared) throws SQLException {
        return Sql.list(connection, USED, NamedTypes::type, (Object) declared.toArray(String[]::new));
    }

    private static NamedType type(ResultSet row) throws SQLException {
        String name = row.getString("name");
        String schema = row.getString("schema");
        return row.getString("typtype").equals("e")
                ? new NamedType.Enumeration(name, schema, Server.strings(row, "labels"))
                : new NamedType.Domain(name, schema, row.getString("base"), Server.strings(row, "checks"));
    }

    static String elementOf(String declared) {
        return declared.replaceFirst("\\[]$", "");
    }

    NamedType.Needs needs(List<NamedType> types, Set<String> declared) throws SQLException {
        Set<String> wanted = new HashSet<>();
        declared.forEach(name -> wanted.add(elementOf(name)));
        for (int i = types.size() - 1; i >= 0; i--) {
            if (types.get(i) instanceof NamedType.Domain domain && wanted.contains(domain.name())) {
                wanted.add(elementOf(domain.base()));
            }
        }
        for (NamedType type : types) {
            if (exists(type.name())) {
                if (type instanceof NamedType.Enumeration enumeration) {
                    addLabels(enumeration);
                }
            } else if (wanted.contains(type.name())) {
                create(type);
            }
        }
        return new NamedType.Needs(created, List.copyOf(statements));
    }

    private boolean exists(String type) {
        return adoption.understands("NULL::" + type);
    }

    private void create(NamedType type) throws SQLException {
        if (type instanceof NamedType.Enumeration enumeration) {
            String labels = enumeration.labels().stream().map(Server::literal).collect(joining(", "));
            create(type, "CREATE TYPE %s AS ENUM (%s)".formatted(type.name(), labels));
        } else if (type instanceof NamedType.Domain domain
                && (created.contains(elementOf(domain.base())) || exists(domain.base()))) {
            String checks = domain.checks().stream()
                    .filter(check ->
                            adoption.understands(check + " FROM (SELECT NULL::" + domain.base() + " AS value) sample"))
                    .map(check -> " CHECK (" + check + ")")
                    .collect(joining());
            create(type, "CREATE DOMAIN %s AS %s%s".formatted(type.name(), domain.base(), checks));
        }
    }

    private void create(NamedType type, String statement) throws SQLException {
        if (!type.schema().isEmpty()
                && Sql.test(connection, "SELECT to_regnamespace(?) IS NULL", Sql.quote(type.schema()))) {
            statements.add("CREATE SCHEMA IF NOT EXISTS " + Sql.quote(type.schema()));
        }
        statements.add(statement);
        created.add(type.name());
    }

    /** From the last to the first, so that each has its successor to go before. Another role's enum is left alone. */
    private void addLabels(NamedType.Enumeration type) throws SQLException {
        List<String> present = Sql.list(connection, OWN_LABELS, row -> row.getString(1), type.name());
        List<String> labels = type.labels();
        for (int i = labels.size() - 1; i >= 0 && !present.isEmpty(); i--) {
            if (!present.contains(labels.get(i))) {
                String place = i + 1 < labels.size() ? " BEFORE " + Server.literal(labels.get(i + 1)) : "";
                statements.add("ALTER TYPE %s ADD VALUE IF NOT EXISTS %s%s"
                        .formatted(type.name(), Server.literal(labels.get(i)), place));
            }
        }
    }
}
