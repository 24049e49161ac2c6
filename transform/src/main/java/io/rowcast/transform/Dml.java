package io.rowcast.transform;

/** What happened to a row at the source. A load counts as inserts, and a truncate as deletes. */
public enum Dml {
    INSERT,
    UPDATE,
    DELETE
}
