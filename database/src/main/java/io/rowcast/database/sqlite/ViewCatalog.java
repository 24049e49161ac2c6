package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.database.Views;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The user's views at one moment. */
record ViewCatalog(Connection connection) {
    static Views views(SqliteFile file) {
        return new Views(file.toString(), file.readOr(List.of(), connection -> new ViewCatalog(connection).names()));
    }

    private List<TableName> names() throws SQLException {
        return Sql.list(
                        connection,
                        "SELECT name FROM sqlite_master WHERE type = 'view' ORDER BY name",
                        row -> row.getString(1))
                .stream()
                .filter(name -> !SchemaEntries.isReserved(name))
                .map(TableName::of)
                .toList();
    }

    /** The SQL of the views with these names, in lower case. */
    List<String> definitions(Set<String> names) throws SQLException {
        return Sql.list(
                        connection,
                        "SELECT name, sql FROM sqlite_master WHERE type = 'view'",
                        row -> Map.entry(row.getString(1).toLowerCase(Locale.ROOT), row.getString(2)))
                .stream()
                .filter(view -> names.contains(view.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Finds the name in any letter case. */
    Optional<Table> table(String spelling) throws SQLException {
        for (TableName name : names()) {
            if (Names.smallAscii(name.name()).equals(Names.smallAscii(spelling))) {
                return Optional.of(Views.table(
                        name,
                        SqliteDatabase.ENGINE,
                        Sql.list(
                                connection,
                                "SELECT name, type FROM pragma_table_info(?) ORDER BY cid",
                                ViewCatalog::column,
                                name.name())));
            }
        }
        return Optional.empty();
    }

    /** A view converts nothing, so a column may hold values of any type whatever it seems to declare. */
    private static Column column(ResultSet row) throws SQLException {
        String declared = row.getString(2);
        ColumnType type = new DynamicType(
                DynamicType.Affinity.NONE, Declarations.type(declared, false).suggested());
        return new Column(row.getString(1), type, declared, true, Column.Origin.PLAIN, null);
    }
}
