package io.rowcast.database.mariadb;

import io.rowcast.core.Problem;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.ChangeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What log capture needs of a MariaDB or MySQL server, and puts there. */
record BinlogCapture(Server server, BinlogAccess access) implements CaptureMethod {
    @Override
    public String holder() {
        return "binlog";
    }

    @Override
    public String means() {
        return "the binlog, and table " + CaptureRow.TABLE;
    }

    @Override
    public String installed() {
        return "table " + CaptureRow.TABLE;
    }

    @Override
    public List<Problem> check(List<Table> tables) {
        return Catalog.views(server).checkCapture(tables, this::checkTables);
    }

    private List<Problem> checkTables(List<Table> tables) {
        return server.call(connection -> new BinlogChecks(server, connection).of(tables));
    }

    @Override
    public List<String> notes(List<Table> tables) {
        List<String> notes = new ArrayList<>(
                List.of(
                        "writes made under sql_log_bin = 0 are not in the binlog, so Rowcast cannot see them",
                        "the server keeps no binlog for Rowcast: a stop that outlasts binlog_expire_logs_seconds is a break in continuity"));
        if (server.call(connection -> new BinlogStatus(server, connection).needsLockForSnapshot())) {
            notes.add(
                    "each load and comparison begins with FLUSH TABLES WITH READ LOCK, which makes the server's writes wait for a moment");
        }
        if (!isSynced(server)) {
            notes.add(
                    "sync_binlog is not 1, so a power cut can take committed changes out of the binlog, and any crash of the server is a break in continuity: set it to 1");
        }
        Map<TableName, Table> all = server.call(connection -> new Catalog(server, connection).tables());
        List<TableName> copied = tables.stream()
                .map(Table::name)
                .filter(name -> all.containsKey(name)
                        && !new Family(name, all).children().isEmpty())
                .toList();
        if (!copied.isEmpty()) {
            notes.add("cascades are not in the binlog, so the state folder keeps a copy of " + Words.tables(copied)
                    + " to derive them from");
        }
        return notes;
    }

    @Override
    public List<String> statements(List<Table> tables) {
        return isInstalled() ? List.of() : List.of(CaptureRow.creation("EPOCH"));
    }

    private boolean isInstalled() {
        return server.call(connection -> Server.exists(connection, CaptureRow.TABLE));
    }

    @Override
    public ChangeLog open() {
        return new BinlogChangeLog(server, access);
    }

    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        return checkpoint == null || !isInstalled()
                ? ChangeLog.Held.NOTHING
                : server.call(
                        connection -> new BinlogStatus(server, connection).held(BinlogCheckpoint.parse(checkpoint)));
    }

    static boolean isSynced(Server server) {
        return server.call(connection -> Sql.test(connection, "SELECT @@sync_binlog = 1"));
    }
}
