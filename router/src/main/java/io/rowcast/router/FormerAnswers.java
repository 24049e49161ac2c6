package io.rowcast.router;

import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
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

    FormerAnswers(Scratch scratch) {
        audiences = new Spool(scratch);
        addresses = new LongMap(scratch);
    }

    /** The shadow has the rule's rows with only the columns of {@code former}. */
    void gather(Rule rule, Table former, RowReader cut, Audiences remembering) {
        cut.forEach(
                rule.table(),
                row -> remembering
                        .remembered(rule, row.withWidth(former.columns().size()))
                        .ifPresent(audience -> addresses.put(
                                row.hash(rule.slot()) | 1,
                                row.hash(~rule.slot()),
                                audiences.append(0, List.of(audience.encode())) + 1)));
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
