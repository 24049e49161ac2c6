package io.rowcast.database;

import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One way of capturing one database: by its triggers, or from its log. It is safe for several threads. */
public interface CaptureMethod {
    /** What keeps changes at the source until they are drained, such as "change table". */
    String holder();

    /** What is set up at the source, as words that follow "capture with". */
    String means();

    /** The part of its {@link #means} that uninstalling removes. */
    default String installed() {
        return means();
    }

    /** What stands in the way of capturing and reading these tables. Changes nothing. */
    List<Problem> check(List<Table> tables);

    /** What capturing these tables does to the database, or cannot do, that its owner should know beforehand. */
    default List<String> notes(List<Table> tables) {
        return List.of();
    }

    /** The statements that would set up the capture of these tables, for showing to a person. */
    default List<String> statements(List<Table> tables) {
        return List.of();
    }

    /** Takes the sole right to capture in this way, until the log is closed. Creates nothing. */
    ChangeLog open();

    /** What the source holds after a checkpoint; zeroes if nothing is installed. Works while another process has the log open. */
    ChangeLog.Held held(@Nullable String checkpoint);
}
