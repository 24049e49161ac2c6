/** Real database servers for tests and benchmarks, and ways to drive Rowcast against them from outside. */
@NullMarked
package io.rowcast.testkit;

import org.jspecify.annotations.NullMarked;
