package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Fields;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.RefusedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Checks foreign keys after one or more steps rather than after each row, as InnoDB does. That is the only way to move a
 * key together with its references, or to write rows that refer to one another. The server's checks are off for those
 * steps alone; then every value that they took from a parent or gave to a child is looked up, under locks.
 */
final class JointCheck {
    /** With more values than this in doubt, a key's whole table is checked instead. */
    private static final int MOST_DOUBTS = 10_000;

    private static final String ALL = "TRUE";

    private final Writes writes;
    private final Relations relations;
    private final Set<TableName> triggered;
    private final List<ForeignKey> keys;
    private final Map<ForeignKey, Set<String>> doubts = new LinkedHashMap<>();

    JointCheck(Writes writes, Relations relations) {
        this.writes = writes;
        this.relations = relations;
        this.triggered = relations.triggered();
        this.keys = relations.keys();
    }

    /** Notes the referenced values of rows that are about to change or go. The conditions are on the alias {@code t}. */
    void leaving(Table table, List<String> conditions) {
        if (relations.isReferredToFromElsewhere(table.name())) {
            throw new RefusedException(
                    RefusedException.Rule.FOREIGN_KEY,
                    "a foreign key refuses it, and another database refers to table " + table.name()
                            + ", so the keys cannot be checked later");
        }
        requireAllKeys(table);
        mindTriggers(table);
        keys.stream()
                .filter(key -> key.parent().equals(table.name()))
                .forEach(key -> note(key, table, key.parentColumns(), conditions));
    }

    /** Notes the references of rows that have just been written. */
    void written(Table table, List<String> conditions) {
        mindTriggers(table);
        keys.stream()
                .filter(key -> key.child().equals(table.name()))
                .forEach(key -> note(key, table, key.columns(), conditions));
    }

    /** A trigger may write any table while the checks are off. */
    private void mindTriggers(Table table) {
        if (triggered.contains(table.name())) {
            requireAllKeys(table);
            keys.forEach(this::doubtAll);
        }
    }

    private void requireAllKeys(Table table) {
        if (!relations.areAllVisible()) {
            throw new RefusedException(
                    RefusedException.Rule.FOREIGN_KEY,
                    "a foreign key refuses it, and the keys around table " + table.name()
                            + " can be checked later only if the link's user has SELECT on the whole database");
        }
    }

    private void doubtAll(ForeignKey key) {
        doubts.put(key, new HashSet<>(Set.of(ALL)));
    }

    private void note(ForeignKey key, Table table, List<String> names, List<String> conditions) {
        Set<String> noted = doubts.computeIfAbsent(key, unused -> new LinkedHashSet<>());
        if (conditions.contains(ALL) || noted.contains(ALL) || noted.size() + conditions.size() > MOST_DOUBTS) {
            doubtAll(key);
            return;
        }
        List<Codec> codecs = Codec.of(names.stream().map(table::column).toList());
        RowBuilder builder = new RowBuilder();
        List<Fields> found = new ArrayList<>();
        writes.inRuns(
                conditions.iterator(),
                run -> found.addAll(writes.query(
                        "SELECT %s FROM %s t WHERE %s LIMIT %s FOR UPDATE"
                                .formatted(
                                        Codec.selection(codecs, "t"),
                                        Server.sql(table.name()),
                                        String.join(" OR ", run),
                                        MOST_DOUBTS),
                        row -> Codec.read(codecs, row, 1, builder).fields())));
        if (found.size() != conditions.size()) {
            // The server has made up or respelt part of a row, so that its condition does not find just it.
            doubtAll(key);
            return;
        }
        found.forEach(values -> noted.add(IntStream.range(0, names.size())
                .mapToObj(i -> Server.of("t", key.columns().get(i)) + " = "
                        + codecs.get(i).literal(values.text(i)))
                .collect(joining(" AND "))));
    }

    /** Throws {@link RefusedException} if a parent that meets one of these conditions has a child by this key. */
    void requireChildless(ForeignKey key, List<String> conditions) {
        writes.inRuns(
                conditions.iterator(),
                run -> requireNone(
                        key,
                        "SELECT 1 FROM %s t JOIN %s c ON %s WHERE %s"
                                .formatted(
                                        Server.sql(key.parent()),
                                        Server.sql(key.child()),
                                        refers(key, "c", "t"),
                                        String.join(" OR ", run))));
    }

    /** Runs the step, which says what it touches by {@link #leaving} and {@link #written}. */
    void run(Runnable step) {
        writes.execute("SET foreign_key_checks = 0");
        try {
            step.run();
        } finally {
            writes.execute("SET foreign_key_checks = 1");
        }
    }

    /** Throws {@link RefusedException} if a step so far has left a row without its parent. */
    void verify() {
        doubts.forEach((key, noted) -> writes.inRuns(
                noted.iterator(),
                run -> requireNone(
                        key,
                        "SELECT 1 FROM %s t WHERE (%s) AND %s"
                                .formatted(Server.sql(key.child()), String.join(" OR ", run), isOrphan(key)))));
    }

    private void requireNone(ForeignKey key, String orphans) {
        if (!writes.query(orphans + " LIMIT 1 LOCK IN SHARE MODE", row -> true).isEmpty()) {
            throw new RefusedException(
                    RefusedException.Rule.FOREIGN_KEY,
                    "foreign key " + Sql.quote(key.name()) + " of table " + key.child() + " finds no row in "
                            + key.parent());
        }
    }

    /** The condition on the alias {@code t} that it refers to no parent. */
    static String isOrphan(ForeignKey key) {
        return key.columns().stream()
                        .map(name -> Server.of("t", name) + " IS NOT NULL AND ")
                        .collect(joining())
                + "NOT EXISTS (SELECT 1 FROM %s p WHERE %s LOCK IN SHARE MODE)"
                        .formatted(Server.sql(key.parent()), refers(key, "t", "p"));
    }

    private static String refers(ForeignKey key, String child, String parent) {
        return IntStream.range(0, key.columns().size())
                .mapToObj(i -> Server.of(child, key.columns().get(i)) + " = "
                        + Server.of(parent, key.parentColumns().get(i)))
                .collect(joining(" AND "));
    }
}
