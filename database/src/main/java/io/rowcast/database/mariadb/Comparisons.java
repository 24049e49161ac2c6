package io.rowcast.database.mariadb;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.HashMap;
import java.util.Map;

/** Holds captured tables' definitions against the catalog. Most drains find all as it was, so it remembers the sound ones. */
final class Comparisons {
    private final Map<TableName, Sound> sound = new HashMap<>();
    private Map<TableName, Table> all = Map.of();

    sealed interface Verdict {}

    /**
     * A table whose recorded changes can be trusted.
     *
     * @param known its definition so far
     * @param table that very object, or the definition that it has grown to
     * @param outdated whether its triggers were written for other columns, keys or cascades
     */
    record Sound(Table known, Table table, Mark mark, Standing standing, boolean outdated) implements Verdict {}

    /** {@code reason} is a clause that names the table. */
    record Broken(String reason) implements Verdict {}

    /** Takes every table that the catalog now has. */
    void against(Map<TableName, Table> tables) {
        if (!tables.equals(all)) {
            all = tables;
            sound.clear();
        }
    }

    Verdict compare(Table known, Mark mark) {
        Sound earlier = sound.get(known.name());
        if (earlier != null && earlier.known().equals(known) && earlier.mark().equals(mark)) {
            Table table = earlier.table().equals(known) ? known : earlier.table();
            return new Sound(known, table, mark, earlier.standing(), earlier.outdated());
        }
        Evolution evolution = Evolution.of(known, mark.order(), all.get(known.name()));
        if (evolution instanceof Evolution.Broken broken) {
            return new Broken(broken.reason());
        }
        Table table = evolution instanceof Evolution.Grown grown ? grown.table() : known;
        Standing standing = new Standing(known.name(), table.columnNames(), all);
        if (standing.obstacle().isPresent()) {
            return new Broken(standing.obstacle().get());
        }
        Sound now = new Sound(known, table, mark, standing, !standing.logic().equals(mark.logic()));
        sound.put(known.name(), now);
        return now;
    }
}
