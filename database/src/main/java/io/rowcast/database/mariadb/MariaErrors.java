package io.rowcast.database.mariadb;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.database.QueryText;
import io.rowcast.database.RefusedException;
import io.rowcast.database.Remedy;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one place that sorts the server's errors, by their numbers, into what to do about them. */
final class MariaErrors implements Sql.Errors {
    static final int TABLE_DENIED = 1142;
    static final int NO_TABLE = 1146;

    static final int LOCK_TIMED_OUT = 1205;
    static final int DATA_TRUNCATED = 1265;

    private static final int TABLE_EXISTS = 1050;
    private static final int READ_ONLY_TRANSACTION = 1792;
    private static final Set<Integer> CREDENTIALS = Set.of(1045, 1130, 1698);
    private static final Set<Integer> NO_DATABASE = Set.of(1044, 1046, 1049);
    private static final Set<Integer> PRIVILEGES = Set.of(1142, 1143, 1227, 1370, 1419);
    private static final Set<Integer> PASSING =
            Set.of(1020, 1021, 1040, 1053, 1114, 1203, 1213, 1226, 1290, 1317, 1412, 1836, 1927, 1969, 3024);
    private static final Set<Integer> UNIQUE = Set.of(1062, 1586, 1761, 1762);
    private static final Set<Integer> FOREIGN_KEY = Set.of(1216, 1217, 1451, 1452);
    private static final Set<Integer> IN_A_FOREIGN_KEY = Set.of(1832, 1833, 3780);
    private static final Set<Integer> CHARACTER_LACKING = Set.of(1977, 3854);
    private static final Set<Integer> ABOUT_A_ROW = Set.of(1118, 1265, 1364, 1366, 1367, 1416, 1644, 3819);
    private static final Pattern COLUMN =
            Pattern.compile("(?s).* for column (?:`.*`\\.)?['`](.*)['`](?: at row \\d+|\\.)");
    private static final Pattern KEY = Pattern.compile("(?s).* for key '(.*)'");

    private final String link;

    MariaErrors(String link) {
        this.link = link;
    }

    @Override
    public RowcastException translate(SQLException failure) {
        int code = failure.getErrorCode();
        if (CREDENTIALS.contains(code) || state(failure).startsWith("28")) {
            return failed(RowcastException.Kind.SETUP, failure, "correct the link's `user` and `password`");
        } else if (NO_DATABASE.contains(code)) {
            return failed(
                    RowcastException.Kind.SETUP,
                    failure,
                    "correct the database name in the link's `url`, or create the database and grant the user its use");
        } else if (PRIVILEGES.contains(code)) {
            return failed(Remedy.GRANT, failure);
        } else if (state(failure).startsWith("08")) {
            return failed(Remedy.REACH, failure);
        } else if (code == LOCK_TIMED_OUT) {
            return failed(
                    RowcastException.Kind.TRANSIENT,
                    failure,
                    "end the transaction that holds the lock; SHOW PROCESSLIST shows it");
        } else if (PASSING.contains(code)) {
            return failed(Remedy.WAIT, failure);
        }
        return failed(Remedy.PUT_RIGHT, failure);
    }

    /** For statements that write the user's rows. */
    RuntimeException ofWrite(SQLException failure) {
        int code = failure.getErrorCode();
        if (UNIQUE.contains(code)) {
            return new RefusedException(RefusedException.Rule.UNIQUE, message(failure));
        } else if (FOREIGN_KEY.contains(code)) {
            return new RefusedException(RefusedException.Rule.FOREIGN_KEY, message(failure));
        }
        return isAboutARow(failure)
                ? new RefusedException(RefusedException.Rule.OTHER, message(failure))
                : translate(failure);
    }

    /** For a statement that creates what another stream may just have created. */
    RuntimeException ofCreation(SQLException failure) {
        if (IN_A_FOREIGN_KEY.contains(failure.getErrorCode())) {
            return failed(
                    RowcastException.Kind.STOPPED,
                    failure,
                    "drop that foreign key on the target, and the stream widens the column; add it again once both its sides have one type");
        }
        return failure.getErrorCode() == TABLE_EXISTS ? failed(Remedy.READ_AGAIN, failure) : translate(failure);
    }

    /** For a query of the configuration that is checked with no row values. */
    RuntimeException ofQueryCheck(SQLException failure) {
        RowcastException sorted = translate(failure);
        return sorted.kind() == RowcastException.Kind.TRANSIENT ? sorted : QueryText.invalid(message(failure));
    }

    /** For a query that runs. */
    RuntimeException ofQuery(SQLException failure) {
        if (failure.getErrorCode() == READ_ONLY_TRANSACTION) {
            return failed(Remedy.ONLY_READ, failure);
        }
        RowcastException sorted = translate(failure);
        return sorted.kind() != RowcastException.Kind.STOPPED || state(failure).startsWith("42S")
                ? sorted
                : QueryText.failed(
                        state(failure).equals("21000")
                                ? "a subquery gave more than one row"
                                : "error " + failure.getErrorCode());
    }

    private static boolean isAboutARow(SQLException failure) {
        return ABOUT_A_ROW.contains(failure.getErrorCode())
                || CHARACTER_LACKING.contains(failure.getErrorCode())
                || state(failure).matches("(22|23|45)...");
    }

    private static String state(SQLException failure) {
        return Objects.requireNonNullElse(failure.getSQLState(), failure.getErrorCode() > 0 ? "HY000" : "08000");
    }

    /** The driver's exception is left out, since its message may quote a row. */
    private RowcastException failed(RowcastException.Kind kind, SQLException failure, String fix) {
        return new RowcastException(kind, "link " + link + ": " + message(failure), fix);
    }

    private RowcastException failed(Remedy remedy, SQLException failure) {
        return failed(remedy.kind(), failure, remedy.fix());
    }

    /** The server's message, without the values that it quotes. */
    private static String message(SQLException failure) {
        String text = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", "");
        Matcher column = COLUMN.matcher(text);
        Matcher key = KEY.matcher(text);
        if (UNIQUE.contains(failure.getErrorCode())) {
            return "another row has the same value in unique key" + (key.matches() ? " " + key.group(1) : "");
        } else if (CHARACTER_LACKING.contains(failure.getErrorCode())) {
            return "a column that the row is found by cannot hold one of its characters";
        } else if (column.matches()) {
            return "column " + column.group(1) + ": " + text.split(":| for column ", -1)[0];
        } else if (state(failure).startsWith("22") || failure.getErrorCode() == 1064) {
            return text.replaceFirst("(?s):? '.*", "");
        }
        return text.lines().findFirst().orElse("").replaceFirst("\\.$", "");
    }
}
