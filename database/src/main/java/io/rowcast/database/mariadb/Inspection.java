package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.mariadb.Comparisons.Sound;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the catalog says of the captured tables, held against their marks. */
final class Inspection {
    private final Catalog catalog;
    private final Map<TableName, Table> all;
    private final Map<TableName, String> engines;
    private final Map<TableName, String> breaks = new HashMap<>();
    private final Map<TableName, Sound> sound = new LinkedHashMap<>();
    private List<Catalog.Trigger> triggers = List.of();

    private Inspection(Catalog catalog) throws SQLException {
        this.catalog = catalog;
        this.all = catalog.tables();
        this.engines = catalog.engines();
    }

    /** Triggers are slow to list, so while none are outdated it keeps to the {@code wanted} tables and their descendants. */
    static Inspection of(
            Catalog catalog, Comparisons comparisons, List<ChangeLog.Followed> tables, Predicate<Mark> wanted)
            throws SQLException {
        Inspection inspection = new Inspection(catalog);
        comparisons.against(inspection.all);
        tables.forEach(followed -> inspection.note(
                followed.table().name(), comparisons.compare(followed.table(), Mark.parse(followed.mark()))));
        inspection.narrowTo(wanted);
        inspection.checkTriggers();
        return inspection;
    }

    private void note(TableName name, Comparisons.Verdict verdict) {
        if (verdict instanceof Comparisons.Broken broken) {
            breaks.put(name, broken.reason());
        } else if (!engines.getOrDefault(name, "InnoDB").equalsIgnoreCase("InnoDB")) {
            breaks.put(name, "table " + name + " now uses " + engines.get(name));
        } else {
            sound.put(name, (Sound) verdict);
        }
    }

    /** A child's TRUNCATE has to arrive before the deletion of its parents. */
    private void narrowTo(Predicate<Mark> wanted) {
        if (sound.values().stream().anyMatch(Sound::outdated)) {
            return;
        }
        Set<TableName> kept = new HashSet<>();
        Deque<TableName> next = new ArrayDeque<>();
        sound.forEach((name, each) -> {
            if (wanted.test(each.mark()) || !each.table().equals(each.known())) {
                next.add(name);
            }
        });
        Map<TableName, List<TableName>> children = children();
        while (!next.isEmpty()) {
            TableName name = next.remove();
            if (kept.add(name)) {
                next.addAll(children.getOrDefault(name, List.of()));
            }
        }
        sound.keySet().retainAll(kept);
    }

    /** By table, those that refer to it. */
    Map<TableName, List<TableName>> children() {
        return all.values().stream()
                .flatMap(table -> table.foreignKeys().stream())
                .collect(Collectors.groupingBy(
                        ForeignKey::parent, Collectors.mapping(ForeignKey::child, Collectors.toList())));
    }

    private void checkTriggers() throws SQLException {
        Set<TableName> triggered = new HashSet<>();
        sound.values().forEach(each -> triggered.addAll(each.standing().triggered()));
        // Triggers that are outdated may be on tables whose cascades are gone.
        boolean everywhere =
                2 * triggered.size() > all.size() || sound.values().stream().anyMatch(Sound::outdated);
        triggers = everywhere ? catalog.triggers() : catalog.triggers(triggered);
        // The whole list may lack a table that is being altered.
        Set<TableName> doubtful = sound.values().stream()
                .filter(each -> everywhere && !hasItsTriggers(each, each.mark()))
                .flatMap(each -> each.standing().triggered().stream())
                .collect(toSet());
        triggers = Stream.concat(
                        triggers.stream().filter(trigger -> !doubtful.contains(trigger.table())),
                        catalog.triggers(doubtful).stream())
                .toList();
        sound.forEach((name, each) -> {
            if (!hasItsTriggers(each, each.mark())) {
                breaks.put(
                        name,
                        "a capture trigger of table " + name
                                + " is gone or was made anew, or a new BEFORE trigger follows one");
            }
        });
        sound.keySet().removeAll(breaks.keySet());
    }

    private boolean hasItsTriggers(Sound table, Mark mark) {
        return table.standing().triggers(mark.capture(), triggers).equals(mark.triggers());
    }

    /** Whether another mark's triggers are all there, and right for the table as it stands. */
    boolean fits(Sound table, Mark successor) {
        return successor.logic().equals(table.standing().logic()) && hasItsTriggers(table, successor);
    }

    /** The triggers that are there for a table's sake and not its mark's: replaced ones, or those of a renewal that was cut short. */
    List<Catalog.Trigger> spareTriggers(Sound table) {
        String any = CaptureObjects.prefix(table.table().name());
        String own = CaptureObjects.prefix(table.table().name(), table.mark().capture());
        return triggers.stream()
                .filter(trigger ->
                        trigger.name().startsWith(any) && !trigger.name().startsWith(own))
                .toList();
    }

    String layout(Sound table) throws SQLException {
        return table.standing().layout(catalog.partitions(table.table().name()));
    }

    Table described(TableName name) {
        return requireNonNull(all.get(name));
    }

    Collection<Sound> sound() {
        return sound.values();
    }

    Map<TableName, String> breaks() {
        return breaks;
    }
}
