package io.rowcast.core;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A failure that can be explained to a person. It carries no stack trace worth showing. */
public class RowcastException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What a failure asks of the node and of its operator. */
    public enum Kind {
        /** The configuration, a credential or a privilege is wrong. */
        SETUP,
        /** A database or the network is away or busy; trying again may be enough. */
        TRANSIENT,
        /** The stream waits, with nothing lost, until a person puts the cause right. */
        STOPPED,
        /** Continuity is lost: the target cannot be brought in step from the journal. */
        BROKEN
    }

    private final Kind kind;
    private final transient List<Problem> problems;

    public RowcastException(Kind kind, List<Problem> problems, @Nullable Throwable cause) {
        super(problems.stream().map(Problem::toString).collect(joining("\n")), cause);
        this.kind = kind;
        this.problems = List.copyOf(problems);
    }

    public RowcastException(Kind kind, String what, String fix) {
        this(kind, List.of(new Problem(what, fix)), null);
    }

    public static RowcastException setup(String what, String fix) {
        return new RowcastException(Kind.SETUP, what, fix);
    }

    public static RowcastException setup(List<Problem> problems) {
        return new RowcastException(Kind.SETUP, problems, null);
    }

    /** A name or an id that was given stands for nothing. */
    public static RowcastException unknown(String what, String fix) {
        return new Unknown(what, fix);
    }

    public static RowcastException stopped(String what, String fix) {
        return new RowcastException(Kind.STOPPED, what, fix);
    }

    public static RowcastException broken(String what, String fix) {
        return new RowcastException(Kind.BROKEN, "break in continuity: " + what, fix);
    }

    /** A break that a rebase mends. */
    public static RowcastException broken(String what) {
        return broken(
                what,
                "see what differs with `rowcast compare PIPE`, and bring the stream back with `rowcast resync PIPE`");
    }

    /** Some of the state is not as Rowcast writes it. */
    public static RowcastException damagedState(String what) {
        return stopped(
                what + " is not as this Rowcast writes it: it was damaged, edited, or written by another build",
                "put back the state as it was; or move it away, and bring each pipe back with `rowcast resync PIPE`");
    }

    /** Refuses stored data that a later Rowcast wrote. */
    public static void requireKnownFormat(String what, long found, long known) {
        if (found > known) {
            throw setup(
                    what + " has format version " + found + ", and this Rowcast knows versions up to " + known,
                    "run the newer Rowcast that wrote it");
        }
    }

    /** What a library's failure comes down to, under all its wrappings. */
    public static Throwable rootOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : rootOf(cause);
    }

    public Kind kind() {
        return kind;
    }

    public List<Problem> problems() {
        return problems;
    }

    /** The wrong usage that HTTP tells apart from the rest. */
    public static final class Unknown extends RowcastException {
        private static final long serialVersionUID = 1;

        private Unknown(String what, String fix) {
            super(Kind.SETUP, what, fix);
        }
    }
}
