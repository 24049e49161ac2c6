/** The vocabulary that every stage shares: tables, rows, changes, writes, positions and failures. */
@NullMarked
package io.rowcast.core;

import org.jspecify.annotations.NullMarked;
