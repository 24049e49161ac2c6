package io.rowcast.kafka.intake;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Table;
import io.rowcast.kafka.event.ReadEvent;
import io.rowcast.kafka.event.RowShape;
import io.rowcast.kafka.event.Unreadable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One topic's part of a drain: its offsets, and what depends on the messages before.
 *
 * <p>A truncate is in one partition and concerns them all. Merging puts it in its place among what has arrived, but
 * partitions lag. So an event that is older than a truncate already taken is passed over, and a truncate that is older
 * than an event already taken sends the other partitions back to their beginning.
 */
final class TopicDrain {
    private static final int RENEWALS_WHILE_KEPT = 10;
    private static final long SOONEST_RENEWAL_MILLIS = 1000;

    private final Topic topic;
    private final @Nullable Changes changes;
    private final Supplier<RowShape.Targets> targets;
    private final boolean resumed;
    private final long began;
    private final long openedMillis;

    /** For each partition, a time before which no delete was written that the stream has yet to take. */
    private final List<Long> currentAt;

    private final List<Long> beginnings;
    private final List<Long> offsets;
    private final List<Integer> deleted;
    private final LargeArrays arrays;
    private final Repeats repeats;
    private boolean whole;
    private Order latest;
    private Order truncated;
    private boolean rewound;
    private @Nullable Held held;
    private int heldBack = -1;

    /** A delete that may turn out to be the first half of a key change. If it is {@code stale}, the row at its key has no values to give. */
    private record Held(Change.Delete delete, Message message, boolean stale) {}

    /** With no {@code changes}, the topic has no table. */
    TopicDrain(
            Topic topic,
            @Nullable Changes changes,
            Supplier<RowShape.Targets> targets,
            Checkpoint.@Nullable Progress reached,
            Map<TopicPartition, Long> first) {
        this.topic = topic;
        this.changes = changes;
        this.targets = targets;
        Checkpoint.Progress start = Checkpoint.Progress.at(topic, first);
        Checkpoint.Progress from = Objects.requireNonNullElse(reached, start);
        resumed = reached != null;
        began = from.began();
        openedMillis = start.began();
        currentAt = new ArrayList<>(Collections.nCopies(topic.size(), began));
        beginnings = start.offsets();
        offsets = new ArrayList<>(from.offsets());
        deleted = new ArrayList<>(from.deleted());
        while (offsets.size() < topic.size()) {
            offsets.add(beginnings.get(offsets.size()));
            deleted.add(0);
        }
        arrays = new LargeArrays(from.large(), Objects.requireNonNullElse(from.small(), List.of()));
        repeats = new Repeats(Objects.requireNonNullElse(from.logged(), List.of()), topic.size());
        whole = from.whole();
        latest = from.latest();
        truncated = from.truncated();
    }

    Topic topic() {
        return topic;
    }

    /** Whether this is the first event that its table can be known by. It is left until the stream has that table. */
    boolean wouldShowTable(Message message) {
        try {
            return changes == null
                    && message.hasRow()
                    && !new RowShape(message.requireEvent(), targets.get())
                            .table(topic.table())
                            .columns()
                            .isEmpty();
        } catch (Unreadable fault) {
            return false;
        }
    }

    Optional<Table> grown() {
        return Optional.ofNullable(changes).flatMap(Changes::grown);
    }

    Checkpoint.Progress progress() {
        return new Checkpoint.Progress(
                topic.id(),
                renewedTime(),
                List.copyOf(offsets),
                List.copyOf(deleted),
                whole,
                arrays.columns(),
                arrays.small(),
                repeats.marks(),
                latest,
                truncated);
    }

    /** It moves in steps, since each new checkpoint is a write to the target. */
    private long renewedTime() {
        long current = Collections.min(currentAt);
        return topic.deletesKept()
                .map(kept -> Math.max(kept.toMillis() / RENEWALS_WHILE_KEPT, SOONEST_RENEWAL_MILLIS))
                .filter(step -> current - began > step)
                .map(step -> current)
                .orElse(began);
    }

    /** Call it last, with where a partition ended when the drain was opened. */
    void noteEnd(int partition, long end) {
        if (offset(partition) >= end) {
            noteCurrent(partition, openedMillis);
        }
    }

    private void noteCurrent(int partition, long millis) {
        currentAt.set(partition, Math.max(currentAt.get(partition), millis));
    }

    long beginning(int partition) {
        return beginnings.get(partition);
    }

    long offset(int partition) {
        return offsets.get(partition);
    }

    void advance(int partition, long offset) {
        offsets.set(partition, offset);
    }

    /**
     * Whether compaction may have removed, just before this message, the delete of a row that the stream has taken. That
     * takes a hole wider than a transaction's marker, and a stream that lags by more than tombstones are kept. The
     * message's own time tells nothing, since all that followed the delete for days may have been compacted too.
     */
    boolean mayHaveMissedDeletes(Message message) {
        int partition = message.raw().partition();
        return resumed
                && offset(partition) > beginning(partition)
                && message.raw().offset() > offset(partition) + 1
                && topic.deletesKept()
                        .filter(kept -> System.currentTimeMillis() - currentAt.get(partition) > kept.toMillis())
                        .isPresent();
    }

    /** Whether its partitions must be read again, which ends the drain. */
    boolean isRewound() {
        return rewound;
    }

    boolean holdsBack(int partition) {
        return heldBack == partition;
    }

    /** Whether a drain may end before this message without cutting a key change in two. */
    boolean mayEndBefore(Message message) {
        return held == null || !(message.is(ReadEvent.Kind.CREATE) || message.is(ReadEvent.Kind.TOMBSTONE));
    }

    /** Throws {@link Unreadable}. */
    boolean wouldGrow(Message message) {
        return changes != null && changes.wouldGrow(message.requireEvent());
    }

    /** Throws {@link Unreadable}, and has then sent nothing of the message. */
    void take(Message message, BiConsumer<Change, Message> receiver) {
        int partition = message.raw().partition();
        boolean echo = message.is(ReadEvent.Kind.TOMBSTONE)
                && (message.raw().key() == null || deleted.get(partition) == message.keyHash());
        if (!echo && !(topic.size() > 1 && isSuperseded(message))) {
            send(changeOf(message), message, receiver);
            repeats.note(message);
            if (message.is(ReadEvent.Kind.TRUNCATE)) {
                noteTruncate(message);
            }
            latest = message.order().compareTo(latest) > 0 ? message.order() : latest;
        }
        deleted.set(partition, message.is(ReadEvent.Kind.DELETE) ? message.keyHash() : 0);
        noteCurrent(partition, Math.min(message.raw().timestamp(), openedMillis));
    }

    /** For a message that was passed over before. */
    void takeAgain(Message message, BiConsumer<Change, Message> receiver) {
        if (message.is(ReadEvent.Kind.TRUNCATE)) {
            throw new Unreadable(
                    "it is a truncate, and later events have been applied",
                    "delete the rows that it would have removed");
        } else if (!isSuperseded(message)
                && !(message.is(ReadEvent.Kind.TOMBSTONE) && message.raw().key() == null)) {
            Change change = changeOf(message);
            receiver.accept(
                    change instanceof Change.Insert create && create.after().isPartial()
                            ? requireNonNull(changes).completing(create, Optional.empty())
                            : change,
                    message);
        }
    }

    private boolean isSuperseded(Message message) {
        return !message.order().equals(Order.FIRST) && message.order().surelyPrecedes(truncated);
    }

    private Change changeOf(Message message) {
        ReadEvent event = message.requireEvent();
        if (changes == null) {
            if (event.hasRow()) {
                RowShape unused = new RowShape(event, targets.get());
            }
            throw new Unreadable(
                    "no event of its topic has yet shown the table's columns",
                    "have the publisher send a row of the table");
        }
        if (lacksOldRow(message)) {
            arrays.requireNoDoubt(event, changes.table(), targets);
        }
        Change change = changes.of(event, whole);
        arrays.note(event, change.table());
        if (change instanceof Change.Update update && !topic.compacted()) {
            whole = !update.before().isPartial();
        }
        return change;
    }

    private boolean lacksOldRow(Message message) {
        if (message.is(ReadEvent.Kind.UPDATE)) {
            return !message.requireEvent().before().isObject();
        }
        return message.recallsOldKey()
                && (held == null ? !whole : held.delete().before().isPartial());
    }

    private void send(Change change, Message message, BiConsumer<Change, Message> receiver) {
        if (change instanceof Change.Insert create && create.after().isPartial()) {
            // Where partitions lag, the delete before it may be that of another row's key change.
            Optional<Change.Delete> firstHalf = Optional.ofNullable(held)
                    .filter(half ->
                            half.message().order().logged() == message.order().logged())
                    .filter(half -> !half.stale())
                    .map(Held::delete);
            if (firstHalf.isEmpty()) {
                release(receiver);
            }
            held = null;
            if (firstHalf.isPresent()) {
                repeats.noteRewritten(message);
            }
            receiver.accept(requireNonNull(changes).completing(create, firstHalf), message);
            return;
        }
        release(receiver);
        if (change instanceof Change.Delete delete && message.is(ReadEvent.Kind.DELETE)) {
            held = new Held(delete, message, delete.before().isPartial() && repeats.mayMeetLaterRow(message));
        } else {
            if (change instanceof Change.Insert) {
                repeats.noteRewritten(message);
            }
            receiver.accept(change, message);
        }
    }

    private void noteTruncate(Message message) {
        truncated = message.order();
        rewound = topic.size() > 1 && truncated.compareTo(latest) < 0;
        if (rewound) {
            latest = truncated;
            repeats.forget();
            IntStream.range(0, topic.size())
                    .filter(other -> other != message.raw().partition())
                    .forEach(other -> offsets.set(other, beginnings.get(other)));
        }
    }

    /** Sends the delete that was held, as no create has claimed it. */
    void release(BiConsumer<Change, Message> receiver) {
        if (held != null) {
            receiver.accept(held.delete(), held.message());
            held = null;
        }
    }

    /**
     * A delete whose create is still to come is left for a later drain, as that may need the row's values. One whose
     * partition has lagged behind a later event would wait in vain.
     */
    void finish(BiConsumer<Change, Message> receiver) {
        if (held != null
                && held.message().announcesNewKey()
                && held.delete().before().isPartial()
                && !held.message().order().surelyPrecedes(latest)) {
            heldBack = held.message().raw().partition();
            offsets.set(heldBack, held.message().raw().offset());
            deleted.set(heldBack, 0);
            held = null;
        }
        release(receiver);
    }
}
