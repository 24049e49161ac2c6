/**
 * One running stream: its set-up, its load, its batches, and the changes that it sets aside.
 *
 * <ul>
 *   <li>Threads: {@code SourceRunner} fills a journal, at the pace of its {@code Polling}. {@code StreamRunner}
 *       follows a {@code Course}, which is {@code Streaming}, {@code Sending}, {@code Receiving} or {@code Consuming}.
 *       Whoever writes to the target has its {@code Hold}.
 *   <li>Batches: after {@code StreamSetup}, a {@code Delivery} takes them from an {@code Inbox}, by a
 *       {@code Conveyor}, to the target. {@code Exchange} merges those of two-way tables.
 *   <li>Refused changes: {@code ErrorGate}, with {@code RefusedWrites}, {@code HeldRows}, {@code Stops},
 *       {@code SetAside} and {@code Retry}.
 *   <li>Loads: {@code LoadNeed}, {@code Cuts} and {@code StreamLoad}, with {@code LoadGuard} and {@code Overtaken}.
 *   <li>Comparing and repairing: {@code StreamRun} picks {@code AtCut}, {@code Detached} or {@code Rebase}, and each
 *       works through a {@code Reckoning}.
 *   <li>Across nodes: {@code Dispatch} packs batches, {@code Keeper} and {@code KeptRows} are the two ends of a cut
 *       that stays at its sender, and {@code Restoring} and {@code Homecoming} those of a node's replacement.
 *   <li>From Kafka: {@code Adoption}, {@code Gathering}, {@code TopicGoal}.
 * </ul>
 */
@NullMarked
package io.rowcast.node.stream;

import org.jspecify.annotations.NullMarked;
