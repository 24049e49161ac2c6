/** Reads a YAML file into each module's own settings records, and tells every problem with its file and line. */
@NullMarked
package io.rowcast.config;

import org.jspecify.annotations.NullMarked;
