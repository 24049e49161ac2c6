/** The cases that every pairing of engines must pass, one interface for each topic. */
@NullMarked
package io.rowcast.testkit.conformance;

import org.jspecify.annotations.NullMarked;
