/**
 * Applies a stream's writes to a database: folded and set-wise where that is safe, otherwise in order, and always in
 * one transaction with the stream's position.
 */
@NullMarked
package io.rowcast.loader;

import org.jspecify.annotations.NullMarked;
