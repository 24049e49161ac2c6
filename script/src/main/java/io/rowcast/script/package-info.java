/** The expression language: a sandboxed subset of JEXL with exact numbers and SQL's NULL. */
@NullMarked
package io.rowcast.script;

import org.jspecify.annotations.NullMarked;
