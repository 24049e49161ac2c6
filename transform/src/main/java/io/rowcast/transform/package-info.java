/** Turns a source table's changes into writes to target tables, and says what those tables should look like. */
@NullMarked
package io.rowcast.transform;

import org.jspecify.annotations.NullMarked;
