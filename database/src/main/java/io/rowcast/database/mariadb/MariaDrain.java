package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One consistent snapshot. Its changes are the rows of the change table that it sees and the checkpoint does not list. */
final class MariaDrain implements ChangeLog.Drain {
    private static final String CHANGES = """
            SELECT c.id, c.capture, c.kind, c.old_row, c.new_row, c.at_millis, c.heading IS NULL OR h.kind = 'C'
            FROM rowcast_change c LEFT JOIN rowcast_change h ON h.id = c.heading WHERE c.id > 1 ORDER BY c.id""";

    private final Server server;
    private final Connection log;
    private final Connection snapshot;
    private final Checkpoint from;
    private final Map<Long, Captured> captured = new HashMap<>();
    private final Map<TableName, String> breaks = new HashMap<>();
    private final Map<TableName, String> marks = new HashMap<>();
    private final List<Long> seen = new ArrayList<>();
    private final RowBuilder builder = new RowBuilder();
    private boolean anyNew;
    private boolean reusable;
    private boolean closed;

    private record Captured(Table table, Mark mark, List<Codec> codecs) {}

    private MariaDrain(Server server, Connection log, Checkpoint from) {
        this.server = server;
        this.log = log;
        this.snapshot = server.connect();
        this.from = from;
    }

    static MariaDrain open(Server server, Connection log, Checkpoint from, List<ChangeLog.Followed> tables) {
        MariaDrain drain = new MariaDrain(server, log, from);
        try {
            server.errors().run(() -> drain.begin(tables));
            return drain;
        } catch (RuntimeException failure) {
            drain.close();
            throw failure;
        }
    }

    /** The catalog is read after the snapshot is taken, so it shows any DDL that came before one of the changes. */
    private void begin(List<ChangeLog.Followed> tables) throws SQLException {
        Sql.execute(snapshot, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        Sql.execute(snapshot, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        Sql.execute(snapshot, "SAVEPOINT unlocked");
        Catalog catalog = new Catalog(server, log);
        Map<TableName, Table> all = catalog.tables();
        List<Catalog.Trigger> triggers = catalog.triggers();
        for (ChangeLog.Followed followed : tables) {
            Table table = followed.table();
            Mark mark = Mark.parse(followed.mark());
            mark.breakIn(table.name(), all, triggers)
                    .ifPresentOrElse(
                            reason -> breaks.put(table.name(), reason),
                            () -> captured.put(mark.capture(), new Captured(table, mark, Codec.of(table.columns()))));
        }
    }

    @Override
    public Map<TableName, String> breaks() {
        return breaks;
    }

    @Override
    public Map<TableName, String> marks() {
        return marks;
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        Map<Long, Witness> witnesses = new HashMap<>();
        captured.forEach((capture, each) ->
                witnesses.put(capture, new Witness(each.table(), each.mark().witness())));
        seen.clear();
        reusable = false;
        server.errors().run(() -> {
            try (ResultSet row = TableScan.stream(snapshot, CHANGES)) {
                while (row.next()) {
                    long id = row.getLong(1);
                    Checkpoint.append(seen, id);
                    Captured table = captured.get(row.getLong(2));
                    anyNew |= !from.covers(id);
                    Change change = table == null || from.covers(id) || !row.getBoolean(7) ? null : change(table, row);
                    if (change != null) {
                        requireNonNull(witnesses.get(row.getLong(2))).see(change);
                        // A trigger fires as soon as its row has changed, so each change can count as a statement.
                        receiver.accept(new ChangeLog.Recorded(change, id, 0, row.getLong(6)));
                    }
                }
            }
            for (Map.Entry<Long, Captured> each : captured.entrySet()) {
                question(each.getValue(), requireNonNull(witnesses.get(each.getKey())));
            }
        });
        reusable = true;
    }

    private @Nullable Change change(Captured source, ResultSet row) throws SQLException {
        Table table = source.table();
        String kind = row.getString(3);
        Row before = image(source, row.getBytes(4));
        Row after = image(source, row.getBytes(5));
        if (kind.equals("I") && after != null) {
            return new Change.Insert(table, after);
        } else if (kind.equals("U") && before != null && after != null) {
            return new Change.Update(table, before, after);
        } else if (kind.equals("D") && before != null) {
            return new Change.Delete(table, before);
        } else if (kind.equals("X")) {
            breaks.putIfAbsent(
                    table.name(),
                    "a write to table " + table.name()
                            + " was made while a column or table that its triggers read was missing");
        } else if (!kind.equals("H") && !kind.equals("C")) {
            breaks.putIfAbsent(
                    table.name(),
                    "a row of table " + table.name() + " was too large for the server's max_allowed_packet");
        }
        return null;
    }

    private @Nullable Row image(Captured source, byte @Nullable [] image) {
        return image == null ? null : Image.read(source.codecs(), image, builder);
    }

    private void question(Captured source, Witness witness) throws SQLException {
        TableName name = source.table().name();
        if (!witness.agrees(snapshot)) {
            breaks.putIfAbsent(name, "table " + name + " lost rows without a trigger firing, as by TRUNCATE");
        } else if (!Objects.equals(witness.remembered(), source.mark().witness())) {
            marks.put(name, Json.write(source.mark().with(witness.remembered())));
        }
        Sql.execute(snapshot, CutReader.UNLOCK);
    }

    @Override
    public Optional<String> claim() {
        if (!anyNew) {
            return Optional.empty();
        }
        Checkpoint next = new Checkpoint(from.drain() + 1, seen);
        server.errors().run(() -> Sql.update(log, "UPDATE rowcast_capture SET drain = ?", next.drain()));
        return Optional.of(Json.write(next));
    }

    @Override
    public RowReader rows() {
        reusable = false;
        return new CutReader(server, snapshot, this::close);
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (reusable) {
                Sql.execute(snapshot, "ROLLBACK");
                snapshot.close();
                return;
            }
        } catch (SQLException gone) {
            // It is discarded below.
        }
        server.discard(snapshot);
    }
}
