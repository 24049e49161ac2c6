/** MariaDB and MySQL, as a target and as a source captured by triggers. */
@NullMarked
package io.rowcast.database.mariadb;

import org.jspecify.annotations.NullMarked;
