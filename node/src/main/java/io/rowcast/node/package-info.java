/** Wires the stages into running pipes, and does the work of the commands that look at or tidy a node. */
@NullMarked
package io.rowcast.node;

import org.jspecify.annotations.NullMarked;
