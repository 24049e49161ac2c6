/** The configuration file, as records: one for each of its sections. */
@NullMarked
package io.rowcast.node.settings;

import org.jspecify.annotations.NullMarked;
