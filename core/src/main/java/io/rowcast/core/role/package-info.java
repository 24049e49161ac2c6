/** The three roles that a link may play: it streams changes, it reads rows, it applies batches. */
@NullMarked
package io.rowcast.core.role;

import org.jspecify.annotations.NullMarked;
