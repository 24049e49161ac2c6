/** Moves a source's committed changes into the journal, each once and in an order that can be replayed. */
@NullMarked
package io.rowcast.capture;

import org.jspecify.annotations.NullMarked;
