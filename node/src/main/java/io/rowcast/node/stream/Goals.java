package io.rowcast.node.stream;

import io.rowcast.sites.lane.Incoming;
import io.rowcast.sites.lane.Word;

/**
 * What a receiving stream is to catch up with. It passes a barrier by asking the sender to offer all that is committed, and
 * applying that; and it answers the sender's own question once it has applied all that was offered with it.
 */
final class Goals {
    private final Incoming lane;
    private final Standing standing;
    private long askedBarrier;
    private Goal ours = Goal.NONE;
    private Goal theirs = Goal.NONE;

    /** A question, and the sender's batch that had been offered when it was answered or heard. */
    private record Goal(String question, long batch) {
        static final Goal NONE = new Goal("", 0);
    }

    Goals(Incoming lane, Standing standing) {
        this.lane = lane;
        this.standing = standing;
    }

    /** For a stream that begins again, perhaps in another history. */
    void forget() {
        ours = Goal.NONE;
        theirs = Goal.NONE;
    }

    /** Starts a round: asks the sender if a barrier calls for that, and notes what it has said. */
    Incoming.Prospect look() {
        long barrier = standing.attempt();
        // An open question is not replaced, or frequent barriers would keep any from being answered.
        boolean open = askedBarrier > standing.passed() && !lane.isAnswered() && !isByFile();
        if (barrier > askedBarrier && !open) {
            askedBarrier = barrier;
            lane.ask();
        }
        Incoming.Prospect prospect = lane.prospect();
        Word heard = prospect.word();
        if (!heard.question().equals(theirs.question())) {
            theirs = new Goal(heard.question(), lane.offered());
        }
        if (heard.error() == null && !heard.answer().equals(ours.question())) {
            long offered = lane.offered();
            // The sender may just have dropped its bundles, and taken the answer back.
            if (lane.heard().equals(heard)) {
                ours = new Goal(heard.answer(), offered);
            }
        }
        return prospect;
    }

    long askedBarrier() {
        return askedBarrier;
    }

    String theirQuestion() {
        return theirs.question();
    }

    /** Given that the whole journal is applied. */
    boolean hasReachedOurs(boolean moreMayHaveArrived) {
        return askedBarrier > standing.passed()
                && (isByFile()
                        ? !moreMayHaveArrived
                        : ours.question().equals(lane.said().question()) && lane.hasTaken(ours.batch()));
    }

    boolean hasReachedTheirs() {
        return !theirs.question().equals(lane.answer()) && lane.hasTaken(theirs.batch());
    }

    private boolean isByFile() {
        return lane.lane().peer().byFile();
    }
}
