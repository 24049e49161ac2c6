/** Decides which tables belong to a pipe, and who receives each change. */
@NullMarked
package io.rowcast.router;

import org.jspecify.annotations.NullMarked;
