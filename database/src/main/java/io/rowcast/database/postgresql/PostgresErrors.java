package io.rowcast.database.postgresql;

import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.database.QueryText;
import io.rowcast.database.RefusedException;
import io.rowcast.database.Remedy;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** The one place that sorts PostgreSQL's errors, by SQLSTATE, into what to do about them. */
final class PostgresErrors implements Sql.Errors {
    static final String NOT_ALLOWED = "42501";
    static final String LOCK_TIMED_OUT = "55P03";

    private static final String LOCKS_SETTING = "max_locks_per_transaction";
    private static final Pattern PASSING = Pattern.compile("(08|40|53|57|58)...|55P03|55006|25006");
    private static final Pattern CREDENTIALS = Pattern.compile("28...|08004");
    private static final Pattern NOT_ABOUT_A_ROW = Pattern.compile("(42|0A|25|3D|3F|XX)...|");
    private static final Pattern COPY_COLUMN = Pattern.compile("COPY .*?, line \\d+, column (.*?): ");
    private static final Pattern PARAMETER = Pattern.compile("parameter \\$(\\d+)");

    private final String link;

    PostgresErrors(String link) {
        this.link = link;
    }

    @Override
    public RowcastException translate(SQLException failure) {
        String state = Objects.requireNonNullElse(failure.getSQLState(), "08");
        if (CREDENTIALS.matcher(state).matches()) {
            return failed(
                    RowcastException.Kind.SETUP,
                    failure,
                    "correct the link's `user` and `password`, or the server's pg_hba.conf");
        } else if (state.equals("3D000")) {
            return failed(
                    RowcastException.Kind.SETUP,
                    failure,
                    "correct the database name in the link's `url`, or create the database");
        } else if (state.equals(NOT_ALLOWED)) {
            return failed(Remedy.GRANT, failure);
        } else if (state.startsWith("08")) {
            return failed(Remedy.REACH, failure);
        } else if (state.equals(LOCK_TIMED_OUT)) {
            return failed(
                    RowcastException.Kind.TRANSIENT,
                    failure,
                    "end the transaction that holds the lock; pg_stat_activity shows it");
        } else if (server(failure).map(ServerErrorMessage::getHint).orElse("").contains(LOCKS_SETTING)) {
            return failed(
                    RowcastException.Kind.TRANSIENT,
                    failure,
                    "raise " + LOCKS_SETTING
                            + " and restart the server; one transaction may lock all of a pipe's tables and indexes");
        } else if (PASSING.matcher(state).matches()) {
            return failed(Remedy.WAIT, failure);
        }
        return failed(Remedy.PUT_RIGHT, failure);
    }

    private RowcastException failed(RowcastException.Kind kind, SQLException failure, String fix) {
        return new RowcastException(kind, List.of(new Problem("link " + link + ": " + message(failure), fix)), failure);
    }

    private RowcastException failed(Remedy remedy, SQLException failure) {
        return failed(remedy.kind(), failure, remedy.fix());
    }

    /**
     * For statements that write the user's rows.
     *
     * @param parameters the column of each parameter, if each is one value
     */
    Sql.Errors ofWrite(List<Column> parameters) {
        return failure -> {
            String state = Objects.requireNonNullElse(failure.getSQLState(), "");
            if (PASSING.matcher(state).matches()
                    || NOT_ABOUT_A_ROW.matcher(state).matches()) {
                return translate(failure);
            }
            RefusedException.Rule rule = switch (state) {
                case "23505", "23P01" -> RefusedException.Rule.UNIQUE;
                case "23503", "23001" -> RefusedException.Rule.FOREIGN_KEY;
                default -> RefusedException.Rule.OTHER;
            };
            String column = column(failure, parameters)
                    .map(name -> "column " + name + ": ")
                    .orElse("");
            return new RefusedException(rule, column + message(failure));
        };
    }

    /** As {@link #translate}, for a statement that creates what another stream may just have created. */
    RuntimeException ofCreation(SQLException failure) {
        return "42P07".equals(failure.getSQLState()) ? failed(Remedy.READ_AGAIN, failure) : translate(failure);
    }

    /** For a query of the configuration that is checked with no row values. */
    RuntimeException ofQueryCheck(SQLException failure) {
        return isPassing(failure)
                ? translate(failure)
                : QueryText.invalid(
                        server(failure).map(ServerErrorMessage::getMessage).orElseGet(() -> message(failure)));
    }

    /** For a query that runs. Only an error with a place in the SQL is sure to hold no row value. */
    RuntimeException ofQuery(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        if (state.equals("25006")) {
            return failed(Remedy.ONLY_READ, failure);
        } else if (isPassing(failure)
                || state.equals(NOT_ALLOWED)
                || server(failure).filter(error -> error.getPosition() > 0).isPresent()) {
            return translate(failure);
        }
        return QueryText.failed(
                switch (state) {
                    case "21000" -> "a subquery gave more than one row";
                    case "22003" -> "a number is out of range";
                    case "22007", "22008" -> "a date or time is not valid";
                    case "22012" -> "division by zero";
                    case "22P02" -> "a value is not valid for the type that it is cast to";
                    default -> "SQLSTATE " + state;
                });
    }

    static boolean isPassing(SQLException failure) {
        return PASSING.matcher(Objects.requireNonNullElse(failure.getSQLState(), "08000"))
                .matches();
    }

    private static Optional<String> column(SQLException failure, List<Column> parameters) {
        String context = server(failure).map(ServerErrorMessage::getWhere).orElse("");
        Matcher copied = COPY_COLUMN.matcher(context);
        if (copied.find()) {
            return Optional.of(copied.group(1));
        }
        Matcher bound = PARAMETER.matcher(context);
        if (bound.find() && Integer.parseInt(bound.group(1)) <= parameters.size()) {
            return Optional.of(
                    parameters.get(Integer.parseInt(bound.group(1)) - 1).name());
        }
        return Optional.empty();
    }

    /** The server's first line alone: its detail and context lines, and a data error's quotes, hold row values. */
    private static String message(SQLException failure) {
        String text = server(failure)
                .map(ServerErrorMessage::getMessage)
                .orElseGet(() -> String.valueOf(failure.getMessage()).split("\\. |\\.$|\n", -1)[0]);
        if (failure.getCause() instanceof UnknownHostException) {
            return "the host in the url is unknown";
        }
        return String.valueOf(failure.getSQLState()).startsWith("22") ? text.replaceAll("(?s):? \".*\"", "") : text;
    }

    private static Optional<ServerErrorMessage> server(SQLException failure) {
        return failure instanceof PSQLException error
                ? Optional.ofNullable(error.getServerErrorMessage())
                : Optional.empty();
    }
}
