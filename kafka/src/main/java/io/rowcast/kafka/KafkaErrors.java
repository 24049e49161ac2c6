package io.rowcast.kafka;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/** Sorts the failures of Kafka's clients. */
final class KafkaErrors {
    private final KafkaSettings settings;

    KafkaErrors(KafkaSettings settings) {
        this.settings = settings;
    }

    RowcastException closed() {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT, settings + " has been closed", "start Rowcast again");
    }

    /** The clients wrap a failure in several others, so the first cause of a known kind decides. */
    RowcastException sort(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            RowcastException sorted = known(cause);
            if (sorted != null) {
                return sorted;
            }
        }
        Throwable deepest = RowcastException.rootOf(failure);
        return String.valueOf(deepest.getMessage()).contains("transaction.max.timeout.ms")
                ? of(
                        RowcastException.Kind.SETUP,
                        " refuses the producer",
                        deepest,
                        "set the property transaction.timeout.ms to the brokers' maximum")
                : of(RowcastException.Kind.STOPPED, " failed", deepest, "see the broker's log");
    }

    /** Of a client that could not be made. */
    RowcastException unusable(KafkaException failure) {
        Throwable cause = RowcastException.rootOf(failure);
        String words = String.valueOf(cause.getMessage());
        if (cause instanceof UnknownHostException
                || (cause instanceof ConfigException && words.contains("resolvable"))) {
            return of(RowcastException.Kind.TRANSIENT, " cannot be reached", cause, "check the host names in `url`");
        } else if (cause instanceof FileSystemException unread) {
            return RowcastException.setup(
                    settings + " cannot read " + unread.getFile() + ", which its `properties` name",
                    "correct the path, which starts at the configuration's folder, or let Rowcast's user read the file");
        } else if (words.contains("JAAS") || words.contains("LoginModule") || words.contains("control flag")) {
            // The parser's words quote pieces of the entry, which holds the password.
            return RowcastException.setup(
                    settings + " has no property sasl.jaas.config that Kafka can use",
                    "write it as: org.apache.kafka.common.security.plain.PlainLoginModule required username=\"NAME\" password=\"SECRET\";");
        }
        return of(RowcastException.Kind.SETUP, " cannot be used with its `properties`", cause, "correct them");
    }

    private @Nullable RowcastException known(Throwable cause) {
        if (cause instanceof RowcastException own) {
            return own;
        } else if (cause instanceof AuthenticationException) {
            return of(
                    RowcastException.Kind.SETUP,
                    " could not be logged in to",
                    cause,
                    "correct the ssl. and sasl. entries of its `properties`");
        } else if (cause instanceof AuthorizationException) {
            return of(
                    RowcastException.Kind.SETUP,
                    " denies access",
                    cause,
                    "grant its user the rights that docs/kafka.md lists");
        } else if (cause instanceof InvalidOffsetException) {
            return RowcastException.broken(settings + " no longer has the offsets to go on from: " + words(cause));
        } else if (cause instanceof ProducerFencedException
                || cause instanceof InvalidProducerEpochException
                || cause instanceof InvalidTxnStateException) {
            return of(
                    RowcastException.Kind.STOPPED,
                    " has fenced this stream's producer, because another process took the stream over or a transaction timed out",
                    cause,
                    "run the pipe in one process only; for a very large transaction, raise transaction.timeout.ms");
        } else if (isPassing(cause)) {
            return of(
                    RowcastException.Kind.TRANSIENT,
                    " cannot be reached",
                    cause,
                    "check that the brokers are running, and that `url` and the property security.protocol suit them");
        } else if (cause instanceof ApiException) {
            return of(RowcastException.Kind.STOPPED, " refuses a request", cause, "see the broker's log and settings");
        }
        return null;
    }

    private static boolean isPassing(Throwable cause) {
        return Stream.of(
                        RetriableException.class,
                        java.util.concurrent.TimeoutException.class,
                        InterruptedException.class,
                        InterruptException.class,
                        WakeupException.class,
                        InvalidPidMappingException.class,
                        OutOfOrderSequenceException.class,
                        TransactionAbortableException.class,
                        TransactionAbortedException.class)
                .anyMatch(kind -> kind.isInstance(cause));
    }

    private RowcastException of(RowcastException.Kind kind, String what, Throwable cause, String fix) {
        return new RowcastException(kind, List.of(new Problem(settings + what + ": " + words(cause), fix)), cause);
    }

    private static String words(Throwable cause) {
        String message = cause.getMessage();
        return message == null || cause instanceof IOException
                ? cause.toString()
                : message.replaceAll("\\s+", " ").replaceFirst("[. ]+$", "");
    }
}
