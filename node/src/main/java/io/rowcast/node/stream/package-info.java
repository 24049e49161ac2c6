/** One running stream: its set-up, its load, its batches, and the changes that it sets aside. */
@NullMarked
package io.rowcast.node.stream;

import org.jspecify.annotations.NullMarked;
