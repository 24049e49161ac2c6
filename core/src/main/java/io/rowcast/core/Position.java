package io.rowcast.core;

import java.util.OptionalLong;
import java.util.Set;

/**
 * How far a target has come. It is stored on the target, in the same transaction as the rows.
 *
 * @param epoch the random name of the capture that numbered the batches
 * @param batch the last batch that the loaded tables reflect
 * @param loaded the target tables whose load is complete
 * @param loadingSince while other tables are partly loaded, the batch of the first cut that they were copied from
 */
public record Position(String epoch, long batch, Set<TableName> loaded, OptionalLong loadingSince) {
    public Position at(long laterBatch) {
        return new Position(epoch, laterBatch, loaded, loadingSince);
    }
}
