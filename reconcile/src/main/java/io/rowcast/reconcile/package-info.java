/** Brings a target to a cut of its source. So far that is the initial load, which resumes by comparing. */
@NullMarked
package io.rowcast.reconcile;

import org.jspecify.annotations.NullMarked;
