package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Looks ahead in one batch for parents that change their key and keep their audience. The batch is read for this only
 * when a dependant seems about to move. A wrong answer costs a needless write or two, and never a wrong share.
 */
final class KeyChanges implements AutoCloseable {
    private final Routes routes;
    private final Set<String> externalIds;
    private final Consumer<Consumer<Change>> batch;
    private final Scratch scratch;
    /** By slot, then by old and new key: the place of the last such change in the batch, counted from 1. */
    private final Map<Integer, LongMap> places = new HashMap<>();

    KeyChanges(Routes routes, Set<String> externalIds, Consumer<Consumer<Change>> batch, Scratch scratch) {
        this.routes = routes;
        this.externalIds = externalIds;
        this.batch = batch;
        this.scratch = scratch;
    }

    /** Whether the row only follows a change of its parent's key that comes after this place in the batch. */
    boolean explains(Rule.Linked route, Row before, Row after, long place) {
        Row from = route.columns().link(before);
        Row to = route.columns().link(after);
        return route.enforced()
                && from != null
                && to != null
                && !from.equals(to)
                && placesOf(route.claims()).get(from.hash(1) | 1, to.hash(2)) > place;
    }

    private LongMap placesOf(Rule.Claims claims) {
        LongMap known = places.get(claims.slot());
        if (known != null) {
            return known;
        }
        LongMap found = new LongMap(scratch);
        places.put(claims.slot(), found);
        long[] place = {0};
        batch.accept(change -> {
            place[0]++;
            if (change instanceof Change.Update update
                    && update.table().name().equals(claims.table().name())) {
                Row from = claims.key().link(update.before());
                Row to = claims.key().link(update.after());
                if (from != null
                        && to != null
                        && !from.equals(to)
                        && keepsAudience(claims, update.before(), update.after())) {
                    found.put(from.hash(1) | 1, to.hash(2), place[0]);
                }
            }
        });
        return found;
    }

    private boolean keepsAudience(Rule.Claims claims, Row before, Row after) {
        Rule rule = routes.rule(claims.table().name());
        if (claims.externalId() != null) {
            return claims.externalId()
                    .audience(before)
                    .equals(claims.externalId().audience(after));
        } else if (!rule.passes(before) || !rule.passes(after)) {
            return false;
        } else if (rule.selector() instanceof Rule.Local local) {
            return local.audience()
                    .apply(before, externalIds)
                    .equals(local.audience().apply(after, externalIds));
        } else if (rule.selector() instanceof Rule.Linked linked) {
            return Objects.equals(
                            linked.columns().link(before), linked.columns().link(after))
                    || explains(linked, before, after, 0);
        }
        RowQuery query = ((Rule.Asked) rule.selector()).query();
        return query.parameters(before).equals(query.parameters(after));
    }

    @Override
    public void close() {
        places.values().forEach(LongMap::close);
    }
}
