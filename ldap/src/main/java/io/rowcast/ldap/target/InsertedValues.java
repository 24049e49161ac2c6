package io.rowcast.ldap.target;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.List;

/**
 * The values that only inserts write, such as a first password, for each row that a batch has inserted. If the insert
 * is {@link Outlook passed over}, a later update adds the entry, and needs them.
 */
final class InsertedValues implements AutoCloseable {
    private final Spool rows;
    private final Tally addresses;

    InsertedValues(Scratch scratch) {
        rows = new Spool(scratch);
        addresses = new Tally(scratch);
    }

    /** Takes the tasks in order, and gives each update its row's values. */
    Task carry(Task task) {
        Write write = task.write();
        Destination destination = write.destination();
        Row later = destination.withoutInsertOnly(task.row());
        if ((write instanceof Write.Insert || write instanceof Write.Upsert) && !later.equals(task.row())) {
            Fields others = later.fields();
            Row own = destination.keep(task.row(), at -> !others.isSet(at));
            addresses.put(task.keyAfter(), rows.append(0, List.of(own)) + 1);
            return task;
        } else if (rows.end() == 0 || !(write instanceof Write.Update || write instanceof Write.Upsert)) {
            return task;
        }
        long address = addresses.get(task.keyBefore());
        if (task.changesKey()) {
            addresses.put(task.keyBefore(), 0);
            addresses.put(task.keyAfter(), address);
        }
        return address == 0
                ? task
                : task.with(task.row().over(rows.read(address - 1).rows().get(0)));
    }

    @Override
    public void close() {
        try (rows) {
            addresses.close();
        }
    }
}
