/** PostgreSQL 13 and later, as a source with trigger capture and as a target. */
@NullMarked
package io.rowcast.database.postgresql;

import org.jspecify.annotations.NullMarked;
