package io.rowcast.database.sqlite;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.database.RefusedException;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Sorts SQLite's result codes into what to retry, what to tell a person, and what a row is to blame for. */
record SqliteErrors(String link) implements Sql.Errors {
    private static final int PRIMARY_CODE = 0xFF;

    /** The driver puts SQLite's own words in brackets, after a description of the code. */
    private static final Pattern DRIVER_WRAPPING = Pattern.compile("(?s)\\[\\w+] [^(]*\\((.*)\\)");

    @Override
    public RowcastException translate(SQLException failure) {
        if (!(failure instanceof SQLiteException)) {
            return explain(RowcastException.Kind.TRANSIENT, failure, "check that the file is still in its place");
        }
        return switch (primaryCode(failure)) {
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL, SQLITE_SCHEMA, SQLITE_INTERRUPT ->
                explain(RowcastException.Kind.TRANSIENT, failure, "end the transaction that holds the file's lock");
            case SQLITE_FULL, SQLITE_IOERR, SQLITE_NOMEM ->
                explain(RowcastException.Kind.TRANSIENT, failure, "check the disk and free some space or memory");
            case SQLITE_NOTADB ->
                explain(RowcastException.Kind.SETUP, failure, "name an unencrypted SQLite database in the link's url");
            case SQLITE_READONLY, SQLITE_PERM, SQLITE_CANTOPEN ->
                explain(RowcastException.Kind.SETUP, failure, "let Rowcast read and write the file and its folder");
            case SQLITE_CORRUPT ->
                explain(RowcastException.Kind.STOPPED, failure, "run PRAGMA integrity_check, and repair the file");
            default -> explain(RowcastException.Kind.STOPPED, failure, "put right what SQLite names");
        };
    }

    /** As {@link #translate}, for a statement that writes the user's rows. */
    RuntimeException ofWrite(SQLException failure) {
        if (!(failure instanceof SQLiteException known)) {
            return translate(failure);
        }
        return switch (primaryCode(failure)) {
            case SQLITE_CONSTRAINT, SQLITE_TOOBIG -> new RefusedException(rule(known), words(failure));
            case SQLITE_MISMATCH ->
                new RefusedException(RefusedException.Rule.OTHER, "an INTEGER PRIMARY KEY takes only integers");
            default -> translate(failure);
        };
    }

    /** As {@link #translate}, for a statement that creates what another stream may just have created. */
    RuntimeException ofCreation(SQLException failure) {
        return words(failure).matches("(?s)(table|index) .* already exists")
                ? explain(RowcastException.Kind.TRANSIENT, failure, "none is needed; the stream reads the tables again")
                : translate(failure);
    }

    /** Whether a statement itself failed, rather than the file. */
    static boolean isOfStatement(SQLException failure) {
        return failure instanceof SQLiteException
                && switch (primaryCode(failure)) {
                    case SQLITE_ERROR, SQLITE_TOOBIG, SQLITE_MISMATCH -> true;
                    default -> false;
                };
    }

    private static RefusedException.Rule rule(SQLiteException failure) {
        return switch (failure.getResultCode()) {
            case SQLITE_CONSTRAINT_UNIQUE, SQLITE_CONSTRAINT_PRIMARYKEY, SQLITE_CONSTRAINT_ROWID ->
                RefusedException.Rule.UNIQUE;
            // RESTRICT has the code of a trigger, so only the words tell.
            default ->
                words(failure).startsWith("FOREIGN KEY")
                        ? RefusedException.Rule.FOREIGN_KEY
                        : RefusedException.Rule.OTHER;
        };
    }

    static boolean isBusy(SQLException failure) {
        return primaryCode(failure) == SQLiteErrorCode.SQLITE_BUSY;
    }

    private static SQLiteErrorCode primaryCode(SQLException failure) {
        return SQLiteErrorCode.getErrorCode(failure.getErrorCode() & PRIMARY_CODE);
    }

    static String words(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        Matcher wrapped = DRIVER_WRAPPING.matcher(message);
        return wrapped.matches() ? wrapped.group(1) : message;
    }

    private RowcastException explain(RowcastException.Kind kind, SQLException failure, String fix) {
        return new RowcastException(kind, List.of(new Problem("link " + link + ": " + words(failure), fix)), failure);
    }
}
