/** The benchmarks: each workload is run by Rowcast, through its launcher, and by its peers on the same servers. */
@NullMarked
package io.rowcast.bench;

import org.jspecify.annotations.NullMarked;
