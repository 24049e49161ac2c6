package io.rowcast.transform;

import io.rowcast.core.Destination;
import io.rowcast.core.RowException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps a table with an {@code owner_column} to the rows that name its source. */
final class Ownership {
    private final Mapping mapping;
    private final MappingSettings.@Nullable Share share;
    private final RowMaker owner;
    private final int position;
    private final @Nullable String expected;

    Ownership(Binding binding, Destination destination, RowMakers makers) {
        mapping = binding.mapping();
        share = mapping.share();
        owner = makers.owner();
        position = binding.shareColumn()
                .flatMap(name -> destination.positions(List.of(name)))
                .map(at -> at[0])
                .orElse(-1);
        expected = binding.shareColumn().map(destination.traits().share()::get).orElse(null);
    }

    boolean holds(Input row) {
        return share == null
                || share.added()
                || Objects.equals(expected, owner.make(row).fields().text(position));
    }

    void require(Input row) {
        if (share != null && !holds(row)) {
            throw new RowException(
                    mapping.describeRow(row.row()) + ": its owner_column " + share.column() + " (" + share.location()
                            + ") does not hold this source's external id, so the row is not this source's to write",
                    "add a `filter` that passes only this source's own rows, or correct the link's `external_id`");
        }
    }
}
