package io.rowcast.kafka.intake;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.kafka.event.ReadEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells when a PostgreSQL connector has gone back in the log, as after a crash.
 *
 * <p>A key change takes its TOAST values from the row at the old key, and at a repeat that may be a later row. Repeats are
 * still applied, since two sources that share a topic would look the same. They only give no values to another key.
 */
final class Repeats {
    private final List<Mark> marks;

    /** The keys whose rows repeats in this drain have written whole, and so are as they were at that time. */
    private final Set<JsonNode> rewritten = new HashSet<>();

    /**
     * How far one partition has come. Transactions interleave in the log, so the commit before an event's own counts first.
     *
     * @param committed the latest time of a commit; a source that is made anew has lower places, but later times
     */
    record Mark(long priorCommit, long place, long committed) {
        static final Mark NONE = new Mark(0, 0, 0);

        boolean isPast(ReadEvent event) {
            return event.isLogged()
                    && event.committedAt() <= committed
                    && (event.priorCommit() == priorCommit
                            ? event.logPlace() < place
                            : event.priorCommit() < priorCommit);
        }
    }

    Repeats(List<Mark> known, int partitions) {
        marks = new ArrayList<>(known);
        marks.addAll(Collections.nCopies(Math.max(0, partitions - known.size()), Mark.NONE));
    }

    /** Empty for a topic whose events have no place in a log. */
    List<Mark> marks() {
        return marks.stream().allMatch(Mark.NONE::equals) ? List.of() : List.copyOf(marks);
    }

    void note(Message message) {
        ReadEvent event = message.requireEvent();
        Mark mark = markOf(message);
        if (event.isLogged() && !mark.isPast(event)) {
            marks.set(
                    message.raw().partition(),
                    new Mark(event.priorCommit(), event.logPlace(), Math.max(mark.committed(), event.committedAt())));
        }
    }

    void noteRewritten(Message create) {
        if (markOf(create).isPast(create.requireEvent())) {
            rewritten.add(create.requireEvent().key());
        }
    }

    /** Whether the target's row at this delete's key may be one that came after it. */
    boolean mayMeetLaterRow(Message delete) {
        ReadEvent event = delete.requireEvent();
        return !rewritten.remove(event.key()) && markOf(delete).isPast(event);
    }

    private Mark markOf(Message message) {
        return marks.get(message.raw().partition());
    }

    /** The table is emptied, and the partitions are read again. */
    void forget() {
        Collections.fill(marks, Mark.NONE);
    }
}
