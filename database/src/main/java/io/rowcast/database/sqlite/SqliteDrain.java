package io.rowcast.database.sqlite;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One read transaction on a source. It owns its connection, and writes nothing. */
final class SqliteDrain implements ChangeLog.Drain {
    private final Connection connection;
    private final SqliteErrors errors;
    private final Checkpoint from;
    private final Checkpoint to;
    private final Inspection inspection;
    private final Map<Integer, Table> unbroken = new HashMap<>();

    SqliteDrain(
            Connection connection,
            SqliteErrors errors,
            Checkpoint from,
            Checkpoint to,
            List<ChangeLog.Followed> tables,
            Inspection inspection) {
        this.connection = connection;
        this.errors = errors;
        this.from = from;
        this.to = to;
        this.inspection = inspection;
        for (ChangeLog.Followed followed : tables) {
            if (!inspection.breaks().containsKey(followed.table().name())) {
                unbroken.put(
                        Mark.parse(followed.mark()).tableId(),
                        inspection.grown().getOrDefault(followed.table().name(), followed.table()));
            }
        }
    }

    @Override
    public Map<TableName, String> breaks() {
        return inspection.breaks();
    }

    @Override
    public Map<TableName, String> marks() {
        return inspection.marks();
    }

    @Override
    public Map<TableName, Table> grown() {
        return inspection.grown();
    }

    @Override
    public boolean needsRenewal() {
        return !inspection.narrow().isEmpty();
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        errors.run(() ->
                new ChangeReader(unbroken, new SchemaEntries(connection), receiver).readAfter(connection, from.id()));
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
