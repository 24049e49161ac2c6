/** SQLite as a source, captured by triggers, and as a target. */
@NullMarked
package io.rowcast.database.sqlite;

import org.jspecify.annotations.NullMarked;
