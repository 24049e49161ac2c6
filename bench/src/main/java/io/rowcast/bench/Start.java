package io.rowcast.bench;

/** Where replication begins. */
enum Start {
    /** With a copy of the rows that the source holds. */
    LOAD,
    /** With the next change: both ends hold the same rows already. */
    NOW
}
