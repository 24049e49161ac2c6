package io.rowcast.database.jdbc;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a database says of itself.
 *
 * @param schema the link's own; empty if the database has none
 * @param upperCase whether it stores an unquoted name in capitals
 * @param emptyIsNull whether it stores an empty string as NULL
 */
record Dialect(Product product, String quote, String catalog, String schema, boolean upperCase, boolean emptyIsNull) {
    private static final Pattern UNQUOTED = Pattern.compile("[a-z][a-z0-9_]*");

    /** The databases of which more is known than JDBC tells. */
    enum Product {
        H2,
        HSQLDB,
        OTHER
    }

    static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        String name = about.getDatabaseProductName();
        Product product = name.equals("H2") ? Product.H2 : name.startsWith("HSQL") ? Product.HSQLDB : Product.OTHER;
        return new Dialect(
                product,
                about.getIdentifierQuoteString().strip(),
                Objects.requireNonNullElse(connection.getCatalog(), ""),
                Objects.requireNonNullElse(connection.getSchema(), ""),
                about.storesUpperCaseIdentifiers(),
                product == Product.H2 ? Sql.test(connection, "SELECT '' IS NULL") : name.startsWith("Oracle"));
    }

    /** Whether the standard's views can be asked about triggers and identity columns. */
    boolean hasInformationSchema() {
        return product != Product.OTHER;
    }

    /** A lower-case name as this database stores it when unquoted, so that its users need no quotes either. */
    String fold(String name) {
        return upperCase && UNQUOTED.matcher(name).matches() ? name.toUpperCase(Locale.ROOT) : name;
    }

    String sql(String name) {
        if (quote.isEmpty() && !name.matches("\\w+")) {
            throw RowcastException.setup(
                    "the name " + name + " needs quotes, which this database does not have", "rename it with `into`");
        }
        return quote + name.replace(quote, quote + quote) + quote;
    }

    String sql(List<String> names) {
        return names.stream().map(this::sql).collect(joining(", "));
    }

    String sql(TableName table) {
        return (schemaOf(table).isEmpty() ? "" : sql(schemaOf(table)) + ".") + sql(table.name());
    }

    String schemaOf(TableName table) {
        return table.schema().isEmpty() ? schema : table.schema();
    }

    TableName name(@Nullable String inSchema, String table) {
        return new TableName(inSchema == null || inSchema.equals(schema) ? "" : inSchema, table);
    }
}
