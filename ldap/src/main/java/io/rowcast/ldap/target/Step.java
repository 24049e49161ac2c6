package io.rowcast.ldap.target;

import static java.util.Objects.requireNonNull;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.Modification;
import com.unboundid.ldap.sdk.RDN;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.ldap.target.EntryTable.Stored;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one write does to the entry that it finds: worked out when it is made, and carried out by {@link #accept}. */
final class Step implements Consumer<Tree> {
    private static final Logger LOG = LoggerFactory.getLogger(Step.class);

    private final Site site;
    private final EntryRows rows;
    private final Finder.Found found;
    private final Applier.Mode mode;
    private final Patience patience;
    private final Parents parents;
    private Task task;
    private Consumer<Tree> work = tree -> {};
    private boolean mattersInOrder;
    private boolean findsKeyTaken;
    private @Nullable DN own;
    private @Nullable DN wanted;
    private @Nullable DN obstacle;
    private @Nullable RefusedException refusal;

    /** How much is still hoped for from other writes. */
    enum Patience {
        FULL,
        /** None will add a missing parent that it has not asked for. */
        FOR_ENTRIES,
        NONE;

        Patience less() {
            return this == FULL ? FOR_ENTRIES : NONE;
        }
    }

    /** A move that another entry is in the way of. */
    record BlockedMove(DN from, DN obstacle, DN aside) {}

    /** {@code coming} tells the names that waiting writes would add. */
    Step(Site site, Finder.Found found, Applier.Mode mode, Patience patience, Predicate<Row> coming) {
        this.site = site;
        this.task = found.task();
        this.rows = task.rows();
        this.found = found;
        this.mode = mode;
        this.patience = patience;
        this.parents = new Parents(
                site,
                dn -> patience == Patience.FULL
                        ? site.destinations().stream()
                                .anyMatch(each ->
                                        site.areParents(each) && each.table().fits(dn))
                        : patience == Patience.FOR_ENTRIES && coming.test(site.name(dn)));
        try {
            plan(task.write(), found.own().orElse(null));
        } catch (RefusedException refused) {
            refusal = refused;
            mattersInOrder = false;
        }
    }

    private void plan(Write write, @Nullable Stored stored) {
        boolean recovering = mode == Applier.Mode.RECOVERING;
        Row row = task.row();
        boolean leavesInsertOnly =
                write instanceof Write.Upsert || (write instanceof Write.Update && mode != Applier.Mode.COMPARED);
        Row changed = leavesInsertOnly ? rows.destination().withoutInsertOnly(row) : row;
        if (found.holder().isPresent()) {
            // A write that was cut short had found the key free.
            if (stored != null && !recovering) {
                keyTaken(stored, found.holder().get());
            }
            change(found.holder().get(), changed);
        } else if (stored == null) {
            absent(write, recovering);
        } else if (write instanceof Write.Delete
                || (write instanceof Write.Release && isVacant(row.over(rows.read(stored))))) {
            delete(stored);
        } else if (write instanceof Write.Truncate) {
            if (rows.agrees(rows.read(stored), row, at -> true)) {
                delete(stored);
            }
        } else if (write instanceof Write.Insert && !recovering && !(site.areParents(rows) && rows.isBare(stored))) {
            // An equal entry is this write's own, from an earlier attempt; unless a later write takes it away.
            boolean mayLeave = mode == Applier.Mode.STREAMED && patience != Patience.NONE;
            if (mayLeave || !rows.agrees(rows.read(stored), row, rows.destination()::isRepeatable)) {
                keyTaken(null, stored);
            }
        } else {
            change(stored, changed);
        }
    }

    private boolean isVacant(Row row) {
        Destination destination = rows.destination();
        Fields fields = row.fields();
        return IntStream.of(
                        destination.positions(destination.traits().occupancy()).orElseThrow())
                .allMatch(at -> ValueLists.read(fields.text(at)).isEmpty());
    }

    private void keyTaken(@Nullable Stored stored, Stored holder) {
        if (stored != null) {
            task = task.with(rows.completed(task.row(), stored));
            own = stored.dn();
        }
        obstacle = holder.dn();
        findsKeyTaken = true;
        throw new RefusedException(RefusedException.Rule.UNIQUE, "another entry has that key");
    }

    private void absent(Write write, boolean recovering) {
        if (!(write instanceof Write.Insert || write instanceof Write.Upsert || write instanceof Write.Update)) {
            if (write instanceof Write.Delete && mode == Applier.Mode.STREAMED) {
                warn("was not there to delete");
            }
            return;
        }
        Row row = task.row();
        // An entry of the table at the row's DN is the row's if it has no key yet, or was left between two.
        Optional<Stored> unclaimed =
                found.atName().filter(stored -> !rows.hasKey(rows.read(stored)) || (recovering && task.changesKey()));
        if (unclaimed.isPresent()) {
            change(unclaimed.get(), rows.destination().withoutInsertOnly(row));
            return;
        } else if (write instanceof Write.Update
                && rows.destination().repeatablePartOf(row).isPartial()) {
            throw EntryRows.refused("its entry is missing, and the update lacks some of its columns");
        }
        DN dn = rows.dn(row);
        Entry entry = rows.entry(row, dn);
        wanted = dn;
        mattersInOrder = true;
        work = tree -> {
            place(tree, dn, () -> tree.add(entry));
            if (write instanceof Write.Update && mode == Applier.Mode.STREAMED) {
                warn("was missing, and has been added");
            }
        };
    }

    private void warn(String what) {
        LOG.warn("{}: the entry of {} {}", site.stream(), rows.destination().describe(task.row()), what);
    }

    private void delete(Stored stored) {
        own = stored.dn();
        mattersInOrder = true;
        work = tree -> tree.delete(stored.dn());
    }

    /** The attributes go first, so that a value which is refused leaves the entry where it is. */
    private void change(Stored stored, Row row) {
        task = task.with(rows.completed(task.row(), stored));
        DN from = stored.dn();
        DN to = rows.setsName(row) ? rows.dn(task.row()) : from;
        rows.check(row, to);
        own = from;
        wanted = to;
        boolean moves = !site.name(from).equals(site.name(to)) || !values(from).equals(values(to));
        mattersInOrder = moves || task.changesKey();
        Row whole = rows.table().shape().template().path() == null ? row : rows.completed(row, stored);
        work = tree -> {
            modify(tree, from, rows.changes(stored, row, slot -> !moves || rows.mayPrecedeMove(slot, stored, to)));
            if (moves) {
                place(tree, to, () -> rename(tree, from, to, rows.table().vocabulary()));
                Finder.read(tree, rows, to)
                        .ifPresent(moved -> modify(tree, to, rows.changes(moved, whole, slot -> true)));
            }
        };
    }

    private static Set<String> values(DN dn) {
        return Set.copyOf(List.of(requireNonNull(dn.getRDN()).getAttributeValues()));
    }

    private static void modify(Tree tree, DN dn, List<Modification> changes) {
        if (!changes.isEmpty()) {
            tree.modify(dn, changes);
        }
    }

    /** An attribute that no longer names the entry keeps its value, since a class may require it. */
    static void rename(Tree tree, DN from, DN to, Vocabulary vocabulary) {
        RDN name = requireNonNull(to.getRDN());
        tree.move(
                from,
                to,
                Stream.of(requireNonNull(from.getRDN()).getAttributeNames())
                        .allMatch(attribute -> vocabulary.value(name, attribute).isPresent()));
    }

    private void place(Tree tree, DN dn, Runnable placing) {
        try {
            try {
                placing.run();
            } catch (RefusedException refused) {
                if (refused.rule() != RefusedException.Rule.FOREIGN_KEY) {
                    throw refused;
                }
                parents.createFor(tree, dn);
                placing.run();
            }
        } catch (RefusedException refused) {
            if (refused.rule() != RefusedException.Rule.UNIQUE || !tree.has(dn)) {
                throw refused;
            }
            obstacle = dn;
            throw new RefusedException(
                    RefusedException.Rule.UNIQUE,
                    Finder.read(tree, rows, dn)
                            .map(other -> "the directory takes its DN for that of "
                                    + rows.destination().describe(rows.read(other)))
                            .orElse("an entry that lacks its object classes has its DN"));
        }
    }

    @Override
    public void accept(Tree tree) {
        try {
            if (refusal == null) {
                work.accept(tree);
            }
        } catch (RefusedException refused) {
            refusal = refused;
        }
    }

    /** Leaves a DN, even if it is free, to an earlier write that waits for it. */
    void giveWayTo(Predicate<Row> awaited) {
        if (refusal == null
                && wanted != null
                && (own == null || !site.name(own).equals(site.name(wanted)))
                && awaited.test(site.name(wanted))) {
            refusal = new RefusedException(RefusedException.Rule.UNIQUE, "another row is due to have its DN");
            mattersInOrder = false;
        }
    }

    Task task() {
        return task;
    }

    /** The names of the DNs that it touches. */
    List<Row> names() {
        return Stream.of(own, wanted).filter(Objects::nonNull).map(site::name).toList();
    }

    /** Whether to repeat it after later writes could do harm. */
    boolean mattersInOrder() {
        return mattersInOrder;
    }

    Optional<RefusedException> refusal() {
        return Optional.ofNullable(refusal);
    }

    boolean isRefusedForGood() {
        return refusal != null && (refusal.rule() == RefusedException.Rule.OTHER || patience == Patience.NONE);
    }

    /** Whether it has been made, or can be done without. If its key is taken, a later write would go to another row's entry. */
    boolean isOver() {
        return refusal == null || (isRefusedForGood() && task.superseded() && !findsKeyTaken);
    }

    boolean findsKeyTaken() {
        return findsKeyTaken;
    }

    Optional<DN> wanted() {
        return Optional.ofNullable(wanted);
    }

    Optional<BlockedMove> blockedMove() {
        DN from = own;
        DN inTheWay = obstacle;
        return from == null || inTheWay == null
                ? Optional.empty()
                : Finder.aside(task)
                        .filter(aside -> !aside.equals(from))
                        .map(aside -> new BlockedMove(from, inTheWay, aside));
    }
}
