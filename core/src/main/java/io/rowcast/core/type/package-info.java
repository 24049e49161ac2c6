/** The closed set of column types, each with the one text form in which its values travel. */
@NullMarked
package io.rowcast.core.type;

import org.jspecify.annotations.NullMarked;
