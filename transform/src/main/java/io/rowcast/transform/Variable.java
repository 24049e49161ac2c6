package io.rowcast.transform;

/** The values that a {@code variable} rule can name. */
public enum Variable {
    SYSTEM_DATE,
    SYSTEM_TIMESTAMP,
    SYSTEM_TIMESTAMP_UTC,
    SOURCE_NODE_ID,
    TARGET_NODE_ID,
    SOURCE_TABLE_NAME,
    SOURCE_SCHEMA_NAME,
    SOURCE_DML_TYPE,
    OLD_COLUMN_VALUE,
    NULL,
    DELETE_INDICATOR_FLAG;

    /** Whether a row gets the same value whenever, and by whichever DML type, it is written. */
    boolean isRepeatable() {
        return switch (this) {
            case SOURCE_NODE_ID, TARGET_NODE_ID, SOURCE_TABLE_NAME, SOURCE_SCHEMA_NAME, NULL -> true;
            default -> false;
        };
    }
}
