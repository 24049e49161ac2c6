package io.rowcast.transform;

import io.rowcast.core.TableName;
import org.jspecify.annotations.Nullable;

/** The values that a {@code variable} rule can name. */
public enum Variable {
    SYSTEM_DATE,
    SYSTEM_TIMESTAMP,
    SYSTEM_TIMESTAMP_UTC,
    SOURCE_NODE_ID,
    TARGET_NODE_ID,
    SOURCE_TABLE_NAME,
    SOURCE_SCHEMA_NAME,
    SOURCE_CATALOG_NAME,
    SOURCE_DML_TYPE,
    BATCH_ID,
    BATCH_START_TIME,
    OLD_COLUMN_VALUE,
    COLUMN_VALUE,
    NULL,
    DELETE_INDICATOR_FLAG;

    /** Whether a row gets the same value whenever, and by whichever DML type, it is written. */
    boolean isRepeatable() {
        return switch (this) {
            case SOURCE_NODE_ID, TARGET_NODE_ID, SOURCE_TABLE_NAME, SOURCE_SCHEMA_NAME, SOURCE_CATALOG_NAME, NULL ->
                true;
            default -> false;
        };
    }

    /** Whether it says when the row was written. */
    boolean isTime() {
        return switch (this) {
            case SYSTEM_DATE, SYSTEM_TIMESTAMP, SYSTEM_TIMESTAMP_UTC, BATCH_START_TIME, BATCH_ID -> true;
            default -> false;
        };
    }

    /** The value of a repeatable one. */
    @Nullable
    String constant(TableName source, TableTransform.Context context) {
        return switch (this) {
            case SOURCE_NODE_ID -> context.sourceId();
            case TARGET_NODE_ID -> context.targetId();
            case SOURCE_TABLE_NAME -> source.name();
            case SOURCE_SCHEMA_NAME -> source.schema().isEmpty() ? context.sourceSchema() : source.schema();
            case SOURCE_CATALOG_NAME -> context.sourceCatalog();
            default -> null;
        };
    }
}
