/** The commands, and all that they print. Results go to standard output; logs and progress to standard error. */
@NullMarked
package io.rowcast.cli;

import org.jspecify.annotations.NullMarked;
