/** Working memory that moves to temporary files as it grows, so that the heap does not. */
@NullMarked
package io.rowcast.store.scratch;

import org.jspecify.annotations.NullMarked;
