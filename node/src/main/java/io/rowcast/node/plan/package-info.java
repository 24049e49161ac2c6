/** Works out what each stream must do, from its pipe and the two databases. Nothing here changes anything. */
@NullMarked
package io.rowcast.node.plan;

import org.jspecify.annotations.NullMarked;
