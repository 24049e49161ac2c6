package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.store.Shadow;
import io.rowcast.store.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Routes batches, and keeps the shadow in step with them.
 *
 * <p>The simple way, to look a row's parent up at the source, fails twice: the source has moved on, so the parent may be
 * gone or another's; and when a parent moves, its children have no change of their own to route. So the shadow holds
 * the claims that parents and lookup entries make on link values, and the dependent rows with the audience that has
 * each. What is sent is always the difference between a row's kept audience and its new one, so no target hears of a row
 * that it lacks, in whatever order the changes were recorded.
 *
 * <p>A change goes in three steps. Its claims are replaced, and the dependants of the old one leave those who lost it.
 * The row itself is sent. Then the dependants of the new claim enter. A dependant that moves is a parent in its turn, so
 * deletes run children first and inserts parents first.
 *
 * <p>A cascaded key change would thus delete the children and insert them again, as for a moment they have no parent.
 * Instead they keep their audience while a foreign key vouches for them, and their link value is marked
 * <em>unsettled</em>. The end of the batch moves whatever is then still with the wrong audience.
 */
final class ExactRouting {
    private final Routes routes;
    private final Shadow shadow;
    private final Audiences audiences;
    private final Outbox outbox;
    private final Scratch scratch;
    private boolean unsettled;

    /** The shadow lacks a row that the journal says was there. */
    static final class OutOfStep extends RuntimeException {
        private static final long serialVersionUID = 1;

        OutOfStep(Table table) {
            super(table.name().toString(), null, false, false);
        }
    }

    /** A row, or none, and the audience that goes with it. */
    private record State(@Nullable Row row, Audience audience) {}

    /** A claim that was made, and whose dependants have yet to enter. */
    private record Gain(Rule.Claims claims, Row link, boolean keyChange) {}

    ExactRouting(Routes routes, Audiences audiences, Outbox outbox, Scratch scratch) {
        this.routes = routes;
        this.shadow = audiences.shadow();
        this.audiences = audiences;
        this.outbox = outbox;
        this.scratch = scratch;
    }

    /** {@code batch} sends one batch's changes, as often as it is asked. */
    void route(Consumer<Consumer<Change>> batch) {
        try (KeyChanges keyChanges = new KeyChanges(routes, audiences.externalIds(), batch, scratch)) {
            Answers answers = new Pass(keyChanges).answers;
            batch.accept(answers::add);
            answers.flush();
        }
        while (unsettled) {
            shadow.takeUnsettled().ifPresentOrElse(this::settle, () -> unsettled = false);
        }
    }

    /** The way through one batch. */
    private final class Pass {
        private final Answers answers = new Answers(routes, false, this::route);
        private final BiFunction<RowQuery, Row, Audience> answered = answers::of;
        private final KeyChanges keyChanges;
        private long place;

        Pass(KeyChanges keyChanges) {
            this.keyChanges = keyChanges;
        }

        private void route(Change change) {
            place++;
            Rule rule = routes.rule(change.table().name());
            Row before = Images.before(change);
            Row after = Images.after(change);
            if (change instanceof Change.Truncate) {
                truncate(rule, change);
            } else if (!routes.isInShadow(rule)) {
                Row old = change instanceof Change.Insert insert
                        ? rule.events().displacedBy(insert).orElse(null)
                        : before;
                // Any target may have a row of which an event tells only the key.
                Audience from = old != null && old.isPartial() ? Audience.EVERYONE : audiences.of(rule, old, answered);
                outbox.change(change, old, from, audiences.of(rule, after, answered));
            } else {
                // Lookup entries go first, since they may move this very row.
                List<Gain> gains = new ArrayList<>();
                for (Rule.Claims claims : routes.claimsOf(rule)) {
                    if (claims.externalId() != null) {
                        replace(
                                claims,
                                entry(claims.externalId(), before),
                                entry(claims.externalId(), after),
                                1,
                                gains);
                    }
                }
                State from = new State(before, forget(rule, before));
                State to = new State(after, keep(rule, from, after));
                pass(rule, from, to, 1, () -> outbox.change(change, from.audience(), to.audience()));
                gains.forEach(ExactRouting.this::enter);
            }
        }

        private Audience forget(Rule rule, @Nullable Row row) {
            Row link = Audiences.keptUnder(rule, row);
            if (row == null || link == null) {
                return audiences.of(rule, row, answered);
            }
            return Audience.decode(
                    shadow.forget(rule.slot(), link, row).orElseThrow(() -> new OutOfStep(rule.table())));
        }

        private Audience keep(Rule rule, State from, @Nullable Row row) {
            Audience audience = audiences.of(rule, row, answered);
            Row link = Audiences.keptUnder(rule, row);
            if (row == null || link == null) {
                return audience;
            }
            if (rule.selector() instanceof Rule.Linked linked
                    && from.row() != null
                    && !audience.equals(from.audience())
                    && keyChanges.explains(linked, from.row(), row, place)) {
                audience = from.audience();
                unsettle(rule, link);
            }
            return Audience.decode(
                    shadow.keep(rule.slot(), link, row, audience.encode(), rule.selector() instanceof Rule.Linked));
        }
    }

    private static State entry(Columns externalId, @Nullable Row row) {
        return new State(row, row == null ? Audience.NOBODY : externalId.audience(row));
    }

    /** Sends a row, between the children that leave with it and those that enter with it. */
    private void pass(Rule rule, State from, State to, long copies, Runnable send) {
        List<Gain> gains = new ArrayList<>();
        for (Rule.Claims claims : routes.claimsOf(rule)) {
            if (claims.externalId() == null) {
                replace(claims, from, to, copies, gains);
            }
        }
        for (long copy = 0; copy < copies; copy++) {
            send.run();
        }
        gains.forEach(this::enter);
    }

    private void replace(Rule.Claims claims, State from, State to, long copies, List<Gain> gains) {
        Row lost = claimedLink(claims, from);
        Row gained = claimedLink(claims, to);
        boolean sameAudience = from.audience().equals(to.audience());
        if (sameAudience && Objects.equals(lost, gained)) {
            return;
        }
        boolean keyChange = sameAudience && lost != null && gained != null;
        if (gained != null) {
            shadow.addClaims(claims.slot(), gained, to.audience().encode(), copies);
            gains.add(new Gain(claims, gained, keyChange));
        }
        if (lost != null) {
            if (!shadow.removeClaims(claims.slot(), lost, from.audience().encode(), copies)) {
                throw new OutOfStep(claims.table());
            }
            leave(claims, lost, keyChange);
        }
    }

    private static @Nullable Row claimedLink(Rule.Claims claims, State state) {
        return state.row() == null || state.audience().isNobody()
                ? null
                : claims.key().link(state.row());
    }

    /** Takes the dependants of a link value, or of all, from those who no longer have a claim on it. */
    private void leave(Rule.Claims claims, @Nullable Row link, boolean keyChange) {
        Audience claimed = audiences.claimed(claims.slot(), link);
        List<Rule> dependants = routes.dependants(claims);
        for (int i = dependants.size() - 1; i >= 0; i--) {
            Rule rule = dependants.get(i);
            if (link != null && keyChange && isEnforced(rule)) {
                unsettle(rule, link);
            } else {
                shadow.forEachNotWith(
                        rule.slot(),
                        link,
                        claimed.encode(),
                        kept -> move(
                                rule, kept, Audience.decode(kept.audience()).within(claimed)));
            }
        }
    }

    private void enter(Gain gain) {
        for (Rule rule : routes.dependants(gain.claims())) {
            if (gain.keyChange() && isEnforced(rule)) {
                unsettle(rule, gain.link());
            } else {
                moveToClaims(rule, gain.link());
            }
        }
    }

    private static boolean isEnforced(Rule rule) {
        return rule.selector() instanceof Rule.Linked linked && linked.enforced();
    }

    private void unsettle(Rule rule, Row link) {
        shadow.markUnsettled(rule.slot(), link);
        unsettled = true;
    }

    private void settle(Shadow.Unsettled mark) {
        routes.rules().stream()
                .filter(rule -> rule.slot() == mark.slot())
                .forEach(rule -> moveToClaims(rule, mark.link()));
    }

    private void moveToClaims(Rule rule, Row link) {
        Audience claimed =
                audiences.claimed(((Rule.Linked) rule.selector()).claims().slot(), link);
        shadow.forEachNotWith(rule.slot(), link, claimed.encode(), kept -> move(rule, kept, claimed));
    }

    private void move(Rule rule, Shadow.Kept kept, Audience to) {
        Audience from = Audience.decode(kept.audience());
        if (!from.equals(to)) {
            shadow.setAudience(rule.slot(), kept, to.encode());
            pass(
                    rule,
                    new State(kept.row(), from),
                    new State(kept.row(), to),
                    kept.copies(),
                    () -> outbox.move(rule.table(), kept.row(), from, to));
        }
    }

    private void truncate(Rule rule, Change change) {
        // Forgotten first: the truncate removes these rows, so a lookup entry of their own must not move them.
        shadow.forgetAll(rule.slot());
        for (Rule.Claims claims : routes.claimsOf(rule)) {
            shadow.clearClaims(claims.slot());
            leave(claims, null, false);
        }
        outbox.truncate(change);
    }
}
