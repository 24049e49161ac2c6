/** H2, and any other database with a JDBC driver, in standard SQL: a target and a reader, with no capture. */
@NullMarked
package io.rowcast.database.jdbc;

import org.jspecify.annotations.NullMarked;
