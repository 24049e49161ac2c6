package io.rowcast.sites.lane;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.database.ChangeLog;
import io.rowcast.store.Streams;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The receiving half of a lane: what has been heard, and what is wanted. It is safe for several threads. */
public final class Incoming implements Half {
    private final Lane lane;
    private final boolean trusted;
    private final boolean loads;
    private final boolean audits;
    private final Note<Offer> offers;
    private final Note<Catalog> catalogs;
    private final Note<Want> wants;
    private Want want;
    private @Nullable Shown shown;
    private Use use = Use.AWAITED;
    private boolean keeps;

    /** How it stands with the wanted cut. Only an awaited one holds the drains back. */
    private enum Use {
        AWAITED,
        OPEN,
        /** A load that has failed may read it again, unless there are changes after it. */
        READ
    }

    /** An offer, with the catalog that it was packed by. */
    record Current(Offer offer, Shown shown) {}

    /** All that could give an idle receiver something to do. */
    public record Prospect(
            String history, String catalog, boolean hasChanges, String cut, Word word, boolean inContact) {}

    /**
     * @param trusted whether the sender is this node's hub
     * @param loads whether a new stream begins with a load
     * @param audits whether the pipe has an audit table
     */
    public Incoming(Lane lane, boolean trusted, boolean loads, boolean audits) {
        this.lane = lane;
        this.trusted = trusted;
        this.loads = loads;
        this.audits = audits;
        this.offers = lane.note("offer", Offer.class);
        this.catalogs = lane.note("catalog", Catalog.class);
        this.wants = lane.note("want", Want.class);
        this.want = wants.noted().orElse(Want.NONE);
    }

    /** Empty until the sender has the same pipe, and has told of its tables. */
    synchronized Optional<Current> current() {
        catalogs.heard()
                .filter(catalog -> shown == null || !shown.catalog().equals(catalog))
                .ifPresent(catalog -> shown = Shown.of(lane, catalog, trusted));
        return offers.heard()
                .filter(offer -> offer.edition().equals(lane.edition()))
                .flatMap(offer -> Optional.ofNullable(shown)
                        .filter(known -> known.digest().equals(offer.catalog()))
                        .map(known -> new Current(offer, known)));
    }

    Current require() {
        return current().orElseThrow(() -> new Awaiting(lane, "the tables of pipe " + lane.pipe()));
    }

    public boolean isReady() {
        return current().isPresent();
    }

    /** The digest of the catalog for which a re-imaged sender wants its rows back, if it does. */
    public Optional<String> homecoming() {
        return current()
                .map(Current::offer)
                .filter(offer -> offer.history().isEmpty())
                .map(Offer::catalog);
    }

    public synchronized Prospect prospect() {
        Optional<Offer> offer = current().map(Current::offer);
        return new Prospect(
                offer.map(Offer::history).orElse(""),
                offer.map(Offer::catalog).orElse(""),
                offer.filter(each -> !takeable(each, want.taken()).isEmpty()).isPresent(),
                offer.flatMap(this::awaited)
                        .filter(cut -> isReached(offer.get(), want.taken(), cut))
                        .map(Offer.PackedCut::request)
                        .orElse(""),
                heard(),
                lane.peer().inContact());
    }

    /** The batch of the sender's up to which it has offered changes. */
    public long offered() {
        return offers.heard().map(offer -> offer.end().batch()).orElse(0L);
    }

    /** Whether the journal has the changes up to that batch. */
    public synchronized boolean hasTaken(long batch) {
        return offers.heard()
                .filter(offer -> offer.history().equals(want.taken().history()))
                .filter(offer -> want.taken().place().batch() >= batch)
                .isPresent();
    }

    /** What is offered and not yet journaled. */
    ChangeLog.Held held(Want.Taken taken) {
        List<Offer.Bundle> waiting = offers.heard().stream()
                .flatMap(offer -> offer.bundles().stream())
                .filter(bundle -> bundle.last().batch() > taken.place().batch())
                .toList();
        return new ChangeLog.Held(
                waiting.stream().mapToLong(Offer.Bundle::changes).sum(),
                waiting.stream().mapToLong(Offer.Bundle::bytes).sum(),
                waiting.stream()
                        .map(bundle -> Instant.ofEpochMilli(bundle.oldest()))
                        .findFirst());
    }

    /** Where a receiver stands in this offer. A new one that loads stands nowhere until it has a cut. */
    Optional<Place> standing(Offer offer, Want.Taken taken) {
        return taken.history().isEmpty()
                ? Optional.of(offer.base()).filter(base -> !loads)
                : Optional.of(taken.place()).filter(place -> taken.history().equals(offer.history()));
    }

    /** Whether the changes of a table that is not yet followed are needed, since no load will make up for them. */
    boolean needsEveryChange() {
        return !loads || audits;
    }

    /** The bundles that have arrived and come next, as far as an awaited cut. */
    synchronized List<Offer.Bundle> takeable(Offer offer, Want.Taken taken) {
        List<Offer.Bundle> next = new ArrayList<>();
        Place stop = awaited(offer).map(Offer.PackedCut::at).orElse(null);
        Place at = standing(offer, taken).orElse(null);
        for (Offer.Bundle bundle : offer.bundles()) {
            if (bundle.after().equals(at) && !bundle.after().equals(stop) && haveArrived(bundle.parcels().stream())) {
                next.add(bundle);
                at = bundle.last();
            }
        }
        return next;
    }

    private Optional<Offer.PackedCut> awaited(Offer offer) {
        CutRequest asked = want.cut();
        return Optional.ofNullable(offer.cut())
                .filter(cut ->
                        use == Use.AWAITED && asked != null && cut.request().equals(asked.id()));
    }

    private boolean isReached(Offer offer, Want.Taken taken, Offer.PackedCut cut) {
        List<Offer.Bundle> before = takeable(offer, taken);
        Optional<Place> reached = before.isEmpty()
                ? standing(offer, taken)
                : Optional.of(before.get(before.size() - 1).last());
        return reached.map(cut.at()::equals).orElse(taken.history().isEmpty()) && haveArrived(cut.parcels());
    }

    private boolean haveArrived(Stream<String> parcels) {
        return parcels.allMatch(id -> lane.peer().arrived(id).isPresent());
    }

    /**
     * A cut of these tables that the journal can be brought to.
     *
     * @throws Awaiting until it has arrived; it has been asked for by then
     */
    synchronized Offer.PackedCut cut(Offer offer, Want.Taken taken, List<TableName> tables) {
        CutRequest asked = want.cut();
        Offer.PackedCut packed = offer.cut();
        boolean answered = asked != null && packed != null && packed.request().equals(asked.id());
        boolean stale = answered
                && (requireNonNull(packed).at().batch() < taken.place().batch()
                        || (use != Use.AWAITED && !packed.at().equals(offer.end())));
        use = Use.AWAITED;
        if (asked == null || stale || asked.kept() != keeps || !asked.tables().containsAll(tables)) {
            boolean opening = asked == null
                    && !keeps
                    && offer.opening()
                    && taken.history().isEmpty();
            set(want.withCut(
                    new CutRequest(opening ? Offer.OPENING : UUID.randomUUID().toString(), tables, keeps)));
        }
        return awaited(offer)
                .filter(cut -> isReached(offer, taken, cut))
                .orElseThrow(() -> new Awaiting(lane, "the rows of " + Words.tables(tables)));
    }

    /** While this is on, a cut is a fresh one whose rows stay at the sender, and is given as {@link Kept}. */
    public synchronized void keepCuts(boolean on) {
        keeps = on;
        if (on) {
            forgoCut();
        }
    }

    synchronized void noteCut(boolean open) {
        use = open ? Use.OPEN : Use.READ;
    }

    /** Whether something has been asked of the sender, and not yet used. */
    public synchronized boolean awaitsCut() {
        return !want.restart().isEmpty() || (want.cut() != null && use == Use.AWAITED);
    }

    /** Lets the sender drop the cut, unless it is being read. */
    public synchronized void forgoCut() {
        if (use != Use.OPEN) {
            set(want.withCut(null));
            use = Use.AWAITED;
        }
    }

    /** As {@link #forgoCut}, if it has been read before. */
    public synchronized void forgoReadCut() {
        if (use == Use.READ) {
            forgoCut();
        }
    }

    synchronized void acknowledge(Want.Taken taken) {
        set(new Want(taken, want.cut(), want.restart(), want.word(), want.parked()));
    }

    /** Says whether the target keeps every change as an event, which no cut can give again. */
    public void tellKeepsEvents(boolean does) {
        lane.note("events", Boolean.class).set(does ? true : null);
    }

    public synchronized void tellParked(long changes) {
        set(new Want(want.taken(), want.cut(), want.restart(), want.word(), changes));
    }

    /**
     * Has a sender whose capture is broken mend it, and begin a new history.
     *
     * @throws Awaiting until it has
     */
    public synchronized void requireMended() {
        boolean asked = !want.restart().isEmpty();
        if (asked
                && current()
                        .filter(now -> now.offer().history().equals(want.restart()))
                        .isPresent()) {
            set(new Want(want.taken(), null, "", want.word(), want.parked()));
        } else if (asked || heard().state() == Streams.State.BROKEN || heard().state() == Streams.State.DETACHED) {
            if (!asked) {
                set(new Want(
                        want.taken(),
                        null,
                        UUID.randomUUID().toString(),
                        want.word().asking(),
                        want.parked()));
            }
            throw new Awaiting(lane, "word that its capture is mended");
        }
    }

    private void set(Want next) {
        if (!next.equals(want)) {
            want = next;
            wants.set(next);
        }
    }

    @Override
    public Lane lane() {
        return lane;
    }

    @Override
    public synchronized Word said() {
        return want.word();
    }

    @Override
    public synchronized void say(Word word) {
        set(want.saying(word));
    }

    @Override
    public Word heard() {
        return lane.refusal(said().question())
                .orElseGet(() -> offers.heard().map(Offer::word).orElse(Word.NONE));
    }
}
