package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The server settings and privileges that reading the binlog needs. */
final class BinlogChecks {
    private static final int DENIED = 1227;

    private final Server server;
    private final Connection connection;
    private final Privileges privileges;
    private final Map<String, String> settings = new HashMap<>();

    BinlogChecks(Server server, Connection connection) throws SQLException {
        this.server = server;
        this.connection = connection;
        this.privileges = new Privileges(server, connection);
    }

    List<Problem> of(List<Table> tables) throws SQLException {
        Sql.list(
                        connection,
                        "SHOW GLOBAL VARIABLES",
                        row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
                .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
        checkSettings();
        checkServerPrivileges();
        privileges.requireOnOwn(CaptureRow.TABLE, List.of("CREATE", "DROP", "SELECT", "INSERT", "UPDATE"));
        Map<TableName, Table> all = new Catalog(server, connection).tables();
        Set<TableName> read = new LinkedHashSet<>();
        for (Table table : tables) {
            privileges.requireInnodb(table.name());
            if (all.containsKey(table.name())) {
                Family family = new Family(table.name(), all);
                privileges.requireDerivable(
                        table, family.obstacles(), new Cascades(table, all).unseen(), List.of("SELECT"));
                family.members().forEach(member -> read.add(member.name()));
            }
            table.columns().forEach(column -> checkLabels(table, column));
        }
        for (TableName table : read) {
            privileges.require(table.name(), List.of("SELECT"));
        }
        checkOldTimes(read);
        return privileges.problems();
    }

    private void checkSettings() throws SQLException {
        if (!is("log_bin", "ON")) {
            privileges.add(
                    "the server keeps no binlog: log_bin is OFF",
                    "add `log_bin` and `server_id = 1` to its configuration, and restart it");
        }
        require("binlog_format", "ROW");
        require("binlog_row_image", "FULL");
        require("binlog_row_value_options", "");
        require("binlog_transaction_compression", "OFF");
        require("binlog_order_commits", "ON");
        require("read_only", "OFF");
        if (!is("log_slave_updates", "ON") && isReplica()) {
            privileges.add(
                    "the server leaves the changes that it replicates out of its binlog",
                    "add `log_slave_updates` to its configuration, and restart it");
        }
        if (!BinlogRequest.hasHost(connection)) {
            privileges.add(
                    "the binlog is read over TCP, and the url names no host",
                    "write jdbc:mariadb://HOST:PORT/DATABASE");
        }
    }

    /** MySQL logs them unless it was told not to, so there the setting alone counts. */
    private boolean isReplica() throws SQLException {
        return !server.isMariadb()
                || "ON".equals(settings.get("wsrep_on"))
                || Sql.first(connection, "SHOW GLOBAL STATUS LIKE 'Slaves_running'", row -> row.getLong(2) > 0)
                        .orElse(false);
    }

    /** A setting that this kind of server lacks does no harm. */
    private boolean is(String setting, String wanted) {
        return settings.getOrDefault(setting, wanted).equalsIgnoreCase(wanted);
    }

    private void require(String setting, String wanted) {
        if (!is(setting, wanted)) {
            privileges.add("the server's " + setting + " is " + settings.get(setting), fix(setting, wanted));
        }
    }

    private static String fix(String setting, String wanted) {
        return "run SET GLOBAL %s = '%s', put that in the server's configuration too, and let the application reconnect"
                .formatted(setting, wanted);
    }

    private void checkServerPrivileges() throws SQLException {
        BinlogStatus status = new BinlogStatus(server, connection);
        privileges.requireOnServer("REPLICATION SLAVE", "REPLICATION REPLICA");
        try {
            if (status.head().filter(BinlogStatus.Head::filtered).isPresent()) {
                privileges.add(
                        "the server filters its binlog by database, which can leave out statements on any of them",
                        "remove binlog-do-db and binlog-ignore-db from its configuration, and restart it");
            }
        } catch (SQLException failure) {
            if (failure.getErrorCode() != DENIED) {
                throw failure;
            }
            privileges.lackOnServer("REPLICATION CLIENT");
        }
        if (status.needsLockForSnapshot()) {
            privileges.requireOnServer("RELOAD", "FLUSH_TABLES");
        }
        if (!server.isMariadb()) {
            privileges.requireOnServer("XA_RECOVER_ADMIN");
            privileges.requireOnServer("PROCESS");
        }
    }

    private void checkLabels(Table table, Column column) {
        if (RowDecoder.hasDoubtfulMember(Declared.of(column.declared())) && !is("binlog_row_metadata", "FULL")) {
            privileges.add(
                    "column " + column.name() + " of table " + table.name()
                            + " has a label with a question mark or an emoji, which the catalog shows alike",
                    fix("binlog_row_metadata", "FULL"));
        }
    }

    private void checkOldTimes(Set<TableName> tables) throws SQLException {
        Sql.list(connection, """
                SELECT DISTINCT table_name FROM information_schema.columns
                WHERE table_schema = database() AND column_type LIKE '%) /* mariadb-5.3 */'""", row -> TableName.of(row.getString(1))).stream()
                .filter(tables::contains)
                .forEach(table -> privileges.add(
                        "table " + table
                                + " has fractions of a second in the format of MariaDB 5.3, which a binlog does not describe",
                        "run ALTER TABLE `" + table + "` FORCE, with mysql56_temporal_format = ON"));
    }
}
