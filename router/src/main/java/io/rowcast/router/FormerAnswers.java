package io.rowcast.router;

import io.rowcast.core.Row;
import io.rowcast.store.Shadow;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.List;
import java.util.Optional;

/** Who has the rows that queries have routed, kept while the shadow is filled again. The queries may answer otherwise by now. */
final class FormerAnswers implements AutoCloseable {
    private final Spool audiences;

    /** By two hashes of a row as it now is: the address of its audience, plus one. */
    private final LongMap addresses;

    private boolean complete = true;

    FormerAnswers(Scratch scratch) {
        audiences = new Spool(scratch);
        addresses = new LongMap(scratch);
    }

    /** The shadow has the rule's rows in {@code slot}, with only their first {@code width} columns. */
    void gather(Rule rule, int slot, int width, Rewind rows, Shadow shadow) {
        rows.forEach(rule.table(), row -> {
            Optional<Row> audience = shadow.audience(slot, Audiences.NO_LINK, row.withWidth(width));
            if (audience.isPresent()) {
                addresses.put(
                        row.hash(rule.slot()) | 1,
                        row.hash(~rule.slot()),
                        audiences.append(0, List.of(audience.get())) + 1);
            } else if (rule.passes(row)) {
                complete = false;
            }
        });
    }

    /** Whether the shadow knew every row. */
    boolean isComplete() {
        return complete;
    }

    Optional<Audience> of(Rule rule, Row row) {
        long address = addresses.isEmpty() ? 0 : addresses.get(row.hash(rule.slot()) | 1, row.hash(~rule.slot()));
        return address == 0
                ? Optional.empty()
                : Optional.of(Audience.decode(audiences.read(address - 1).rows().get(0)));
    }

    @Override
    public void close() {
        try (addresses) {
            audiences.close();
        }
    }
}
