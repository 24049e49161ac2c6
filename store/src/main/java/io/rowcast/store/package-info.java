/** The node's own durable store: each source's journal, and what the node knows of its streams. */
@NullMarked
package io.rowcast.store;

import org.jspecify.annotations.NullMarked;
