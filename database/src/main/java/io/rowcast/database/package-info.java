/** What the stages need from a SQL database. Each engine supplies it in a package of its own. */
@NullMarked
package io.rowcast.database;

import org.jspecify.annotations.NullMarked;
