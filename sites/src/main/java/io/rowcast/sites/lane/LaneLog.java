package io.rowcast.sites.lane;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import io.rowcast.store.RowFile;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A lane's parcels as a source's changes. A table's mark is its stamp, and purging is acknowledging. */
record LaneLog(Incoming incoming, RowFile epochFile, BooleanSupplier isDetached) implements ChangeLog {
    @Override
    public Optional<String> epoch() {
        return Optional.of(epochFile).filter(RowFile::exists).map(RowFile::heading);
    }

    @Override
    public String install(String epoch) {
        epochFile.write(epoch, none -> {});
        incoming.acknowledge(Want.Taken.NOTHING);
        return Json.write(Want.Taken.NOTHING);
    }

    @Override
    public Followed follow(Table table) {
        Shown shown = incoming.require().shown();
        int index = shown.indexOf(table.name());
        if (index < 0 || !shown.tables().get(index).columns().equals(table.columns())) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "table " + table.name() + " changed while its stream was being set up",
                    "run again");
        }
        return new Followed(table, shown.stamp(index));
    }

    @Override
    public void forget(Followed table) {}

    @Override
    public void uninstall() {
        epochFile.delete();
    }

    @Override
    public boolean hasChanges(String checkpoint) {
        return true;
    }

    @Override
    public Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        return new LaneDrain(
                incoming, Json.read(checkpoint, Want.Taken.class), tables, toScan, isDetached.getAsBoolean());
    }

    @Override
    public void purge(String checkpoint, boolean thorough) {
        incoming.acknowledge(Json.read(checkpoint, Want.Taken.class));
    }

    @Override
    public void close() {}
}
