package io.rowcast.sites.lane;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.sites.Peer;
import io.rowcast.store.Streams;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The sending half of a lane. One thread uses it.
 *
 * <p>Its parcels are only a cache of the journal, which keeps every change until the receiver has acknowledged it. So
 * whenever they are in doubt, as after a crash, they are dropped and packed afresh.
 */
public final class Outgoing implements Half {
    /** So much may be on its way at once. The rest of a backlog waits in the journal. */
    private static final int MOST_BUNDLES = 4;

    private final Lane lane;
    private final Note<Offer> offers;
    private final Note<Catalog> catalogs;
    private final Note<Want> wants;
    private volatile Offer offer;
    private Map<TableName, Integer> indexes = Map.of();

    /** Sends changes in order, or a table's rows as inserts. */
    @FunctionalInterface
    public interface Changes {
        void sendTo(Consumer<Change> receiver);
    }

    public Outgoing(Lane lane) {
        this.lane = lane;
        this.offers = lane.note("offer", Offer.class);
        this.catalogs = lane.note("catalog", Catalog.class);
        this.wants = lane.note("want", Want.class);
        this.offer = offers.noted().orElse(Offer.NONE);
    }

    /**
     * Withdraws the parcels that no note names, which a crash may leave. Those of an earlier edition of their pipe go too, since
     * they may hold what is now masked, and a stream that is paused or stopped would not replace them. Nothing may be packed meanwhile.
     */
    public static void sweep(Peer peer, List<Outgoing> lanes) {
        lanes.stream()
                .filter(each -> !each.offer.edition().equals(each.lane.edition()))
                .forEach(each -> each.replace(
                        each.offer.chained(each.offer.base(), List.of()).withCut(null, each.offer.opening())));
        Set<String> strays = new HashSet<>(peer.offered());
        lanes.forEach(each -> strays.removeAll(each.offer.parcels()));
        strays.forEach(peer::withdraw);
    }

    /**
     * Takes up the lane, with what was packed before if that still holds.
     *
     * @param acknowledged the batch that the receiver is known to have reached
     * @param opening whether to send a first cut unasked
     */
    public void resume(String history, long acknowledged, Catalog catalog, List<Table> tables, boolean opening) {
        indexes = IntStream.range(0, tables.size())
                .boxed()
                .collect(Collectors.toMap(index -> tables.get(index).name(), index -> index));
        catalogs.set(catalog);
        boolean continued = offer.history().equals(history) && offer.base().batch() == acknowledged;
        boolean whole = continued
                && offer.catalog().equals(catalog.digest())
                && lane.peer().offered().containsAll(offer.parcels());
        replace(new Offer(
                history,
                lane.edition(),
                catalog.digest(),
                continued ? offer.base() : new Place(acknowledged, 0),
                whole ? offer.bundles() : List.of(),
                whole && offer.cut() != null && offer.cut().kept() == null ? offer.cut() : null,
                continued ? offer.opening() : opening,
                offer.history().equals(history) ? offer.word() : offer.word().saying("", Streams.State.NEW, null)));
    }

    /** An answer says that the offer holds all that was asked for, so it goes when bundles that were not taken do. */
    private void replace(Offer given) {
        Word word = given.word();
        boolean shrinks = given.end().batch() < offer.end().batch();
        Offer next = shrinks && word.error() == null ? given.saying(word.saying("", word.state(), null)) : given;
        if (!next.equals(offer)) {
            Set<String> dropped = new HashSet<>(offer.parcels());
            dropped.removeAll(next.parcels());
            offer = next;
            offers.set(next);
            dropped.forEach(lane.peer()::withdraw);
        }
    }

    /** Withdraws every parcel, for a stream that can go on only in a new history. */
    public void drop() {
        replace(offer.chained(offer.base(), List.of()).withCut(null, false));
    }

    /** Whether the receiver has heard that this half is paused, and has stopped. */
    public boolean isPausedAtBothEnds() {
        Streams.State theirs = heard().state();
        return said().state() == Streams.State.PAUSED
                && isAnswered()
                && (theirs == Streams.State.PAUSED || theirs == Streams.State.DETACHED);
    }

    /** Whether the receiver is there, and at work on a cut. Any thread may ask. */
    public boolean isAskedForCut() {
        return lane.peer().inContact() && want().cut() != null;
    }

    /** The last batch that the receiver has acknowledged. */
    public long acknowledged() {
        return offer.base().batch();
    }

    /** The last batch that is packed. */
    public long end() {
        return offer.end().batch();
    }

    public boolean isFull() {
        return offer.bundles().size() >= MOST_BUNDLES && !lane.peer().byFile();
    }

    /** The history that the receiver asks for in place of a broken one. */
    public Optional<String> restart() {
        return Optional.of(want().restart()).filter(asked -> !asked.isEmpty() && !asked.equals(offer.history()));
    }

    /** How many changes the receiver has set aside, as last heard. */
    public long parked() {
        return want().parked();
    }

    /** See {@link Incoming#tellKeepsEvents}. Any thread may ask. */
    public boolean targetKeepsEvents() {
        return lane.note("events", Boolean.class).heard().isPresent();
    }

    private Want want() {
        return wants.heard().orElse(Want.NONE);
    }

    /** Drops what the receiver has taken, or no longer wants. {@code isKnown} says whether the journal has a place. */
    public void settle(Predicate<Place> isKnown) {
        Want want = want();
        boolean joined = want.taken().history().equals(offer.history());
        Place taken = want.taken().place();
        if (joined && taken.batch() >= acknowledged() && !taken.equals(offer.base())) {
            int reached =
                    offer.bundles().stream().map(Offer.Bundle::last).toList().indexOf(taken);
            if (reached >= 0) {
                replace(offer.chained(
                        taken,
                        offer.bundles().subList(reached + 1, offer.bundles().size())));
            } else if (taken.batch() == acknowledged() || isKnown.test(taken)) {
                // It took what was packed before a restart.
                replace(offer.chained(taken, List.of()).withCut(null, false));
            } else {
                throw RowcastException.broken("node " + lane.node()
                        + " has taken changes that this node does not know of, so this one was restored from a backup");
            }
        }
        CutRequest asked = want.cut();
        boolean opening =
                offer.opening() && !joined && (asked == null || asked.id().equals(Offer.OPENING));
        String wanted = asked != null ? asked.id() : opening ? Offer.OPENING : "";
        Offer.PackedCut packed = offer.cut();
        replace(offer.withCut(packed != null && packed.request().equals(wanted) ? packed : null, opening));
        offer.parcels().stream()
                .flatMap(id -> lane.peer().refused(id).stream())
                .findFirst()
                .ifPresent(refusal -> {
                    replace(offer.chained(offer.base(), List.of()).withCut(null, opening));
                    throw refusal;
                });
    }

    /** The cut that is wanted and not yet packed. */
    public Optional<CutRequest> wantedCut() {
        CutRequest asked = want().cut();
        if (offer.cut() != null || (asked == null && !offer.opening())) {
            return Optional.empty();
        }
        return Optional.of(
                asked == null || asked.id().equals(Offer.OPENING)
                        ? new CutRequest(Offer.OPENING, List.copyOf(indexes.keySet()), false)
                        : asked);
    }

    /** Offers the changes up to a place, the first of which was made at {@code oldest}. */
    public void pack(Place last, Instant oldest, Changes changes) {
        try (Packer packer = new Packer(lane.peer())) {
            changes.sendTo(change -> packer.add(indexOf(change.table()), change));
            List<String> parcels = packer.finish();
            if (!parcels.isEmpty()) {
                List<Offer.Bundle> bundles = new ArrayList<>(offer.bundles());
                bundles.add(new Offer.Bundle(
                        offer.end(), last, packer.changes(), packer.bytes(), oldest.toEpochMilli(), parcels));
                replace(offer.chained(offer.base(), bundles));
            }
        }
    }

    /** Offers a cut, which must reflect exactly the changes that are packed. */
    public void packCut(CutRequest request, Map<Table, Changes> rows) {
        record Span(long count, int firstParcel, int lastParcel) {}
        Map<Integer, Span> spans = new TreeMap<>();
        try (Packer packer = new Packer(lane.peer())) {
            rows.forEach((table, inserts) -> {
                int index = indexOf(table);
                int first = packer.parcelNumber();
                long before = packer.changes();
                inserts.sendTo(insert -> packer.add(index, insert));
                spans.put(index, new Span(packer.changes() - before, first, packer.parcelNumber()));
                packer.endTable();
            });
            List<String> parcels = packer.finish();
            Map<Integer, Offer.Rows> tables = new TreeMap<>();
            spans.forEach((index, span) -> tables.put(
                    index,
                    new Offer.Rows(
                            span.count(),
                            span.count() == 0
                                    ? List.of()
                                    : parcels.subList(span.firstParcel(), span.lastParcel() + 1))));
            replace(offer.withCut(new Offer.PackedCut(request.id(), offer.end(), tables, null), offer.opening()));
        }
    }

    /** As {@link #packCut}, with only the number of each table's rows. Gives the id that they are kept under. */
    public String keepCut(CutRequest request, Map<Table, Long> counts) {
        Map<Integer, Offer.Rows> tables = new TreeMap<>();
        counts.forEach((table, count) -> tables.put(indexOf(table), new Offer.Rows(count, List.of())));
        String id = UUID.randomUUID().toString();
        replace(offer.withCut(new Offer.PackedCut(request.id(), offer.end(), tables, id), false));
        return id;
    }

    /** Whether such a cut is still offered and wanted. Any thread may ask. */
    public boolean keeps(String id) {
        Offer.PackedCut cut = offer.cut();
        CutRequest asked = want().cut();
        return cut != null
                && id.equals(cut.kept())
                && asked != null
                && asked.id().equals(cut.request());
    }

    private int indexOf(Table table) {
        return requireNonNull(indexes.get(table.name()));
    }

    @Override
    public Lane lane() {
        return lane;
    }

    @Override
    public Word said() {
        return offer.word();
    }

    @Override
    public void say(Word word) {
        replace(offer.saying(word));
    }

    @Override
    public Word heard() {
        return lane.refusal(said().question()).orElseGet(() -> want().word());
    }
}
