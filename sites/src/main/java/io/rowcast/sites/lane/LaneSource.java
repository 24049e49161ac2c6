package io.rowcast.sites.lane;

import io.rowcast.core.Capture;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import io.rowcast.database.NamedType;
import io.rowcast.database.SourceLink;
import io.rowcast.store.RowFile;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Another node's link as a source. It shows the tables that travel, and its capture takes in the lane's parcels. */
public record LaneSource(Incoming incoming, RowFile epoch, BooleanSupplier isDetached)
        implements SourceLink, CaptureMethod {
    public static LaneSource of(Incoming incoming, Path state, StreamId id) {
        return new LaneSource(incoming, epochFile(state, id), () -> false);
    }

    /** The same, for the one who drains it, and so must know whether its stream is detached. */
    public LaneSource detachedWhen(BooleanSupplier condition) {
        return new LaneSource(incoming, epoch, condition);
    }

    public static RowFile epochFile(Path state, StreamId id) {
        return RowFile.named(state, id.source(), "incoming");
    }

    private Shown shown() {
        return incoming.require().shown();
    }

    @Override
    public String engine() {
        return shown().tables().stream().map(Table::engine).findFirst().orElse("");
    }

    @Override
    public String schema() {
        return shown().catalog().schema();
    }

    @Override
    public String catalog() {
        return shown().catalog().database();
    }

    @Override
    public List<TableName> tableNames() {
        return shown().tables().stream().map(Table::name).toList();
    }

    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        return shown().tables().stream()
                .filter(table -> names.contains(table.name()))
                .collect(Collectors.toMap(Table::name, table -> table, (first, second) -> first));
    }

    @Override
    public List<NamedType> namedTypes(List<Table> tables) {
        return shown().types();
    }

    @Override
    public Snapshot openSnapshot(List<Table> toRead) {
        throw unreadable();
    }

    @Override
    public RowReader openReader() {
        throw unreadable();
    }

    private RowcastException unreadable() {
        return RowcastException.stopped(
                "the rows at node " + incoming.lane().node()
                        + " can be read from here only while their stream is sound",
                "see `rowcast status`; `rowcast resync` brings a stream back");
    }

    @Override
    public List<Problem> checkReadable(List<Table> tables) {
        return List.of();
    }

    @Override
    public Optional<CaptureMethod> ownCapture(Capture kind) {
        return kind == Capture.NODE ? Optional.of(this) : Optional.empty();
    }

    @Override
    public String holder() {
        return "lane";
    }

    @Override
    public String means() {
        return "a journal of what that node sends";
    }

    @Override
    public List<Problem> check(List<Table> tables) {
        return List.of();
    }

    @Override
    public ChangeLog open() {
        return new LaneLog(incoming, epoch, isDetached);
    }

    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        return incoming.held(checkpoint == null ? Want.Taken.NOTHING : Json.read(checkpoint, Want.Taken.class));
    }

    @Override
    public void close() {}
}
