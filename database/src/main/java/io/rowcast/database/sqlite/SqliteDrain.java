package io.rowcast.database.sqlite;

import io.rowcast.core.Change;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One read transaction on a source. It owns its connection, and writes nothing. */
final class SqliteDrain implements ChangeLog.Drain {
    private final Connection connection;
    private final SqliteErrors errors;
    private final Checkpoint from;
    private final Checkpoint to;
    private final Findings findings;
    private boolean tallied;

    SqliteDrain(Connection connection, SqliteErrors errors, Checkpoint from, Checkpoint to, Findings findings) {
        this.connection = connection;
        this.errors = errors;
        this.from = from;
        this.to = to;
        this.findings = findings;
    }

    @Override
    public Map<TableName, String> breaks() {
        return findings.breaks();
    }

    @Override
    public Map<TableName, String> marks() {
        return findings.marks();
    }

    @Override
    public Map<TableName, Table> grown() {
        return findings.grown();
    }

    @Override
    public boolean needsRenewal() {
        return !findings.inspection().narrow().isEmpty();
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        errors.run(() -> {
            if (tallied) {
                read(receiver, table -> {});
            } else {
                read(
                        receiver.andThen(recorded -> tally(recorded.change())),
                        table -> findings.census(table).doubt());
                findings.count(connection);
                tallied = true;
            }
        });
    }

    private void tally(Change change) {
        findings.census(change.table()).tally(change);
    }

    private void read(Consumer<ChangeLog.Recorded> receiver, Consumer<Table> doubted) throws SQLException {
        new ChangeReader(findings.tablesById(), findings.inspection().stale(), receiver, doubted)
                .readAfter(connection, from.id());
    }

    @Override
    public Optional<String> claim() {
        return to.equals(from) ? Optional.empty() : Optional.of(to.text());
    }

    @Override
    public Snapshot rows() {
        return new SqliteSnapshot(connection, errors, this::close);
    }

    @Override
    public void close() {
        SqliteFile.rollBack(connection);
        errors.run(connection::close);
    }
}
