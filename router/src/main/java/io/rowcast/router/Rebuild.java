package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.store.Shadow;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Fills a shadow from a cut, and routes the batches that came before the cut as well as that shadow allows. */
final class Rebuild {
    private final Routes routes;
    private final Audiences audiences;
    private final Shadow shadow;
    private final FormerAnswers former;

    /** Work on a change, which can ask for the answers of its queries. */
    private final class Pass {
        private final BiConsumer<Change, Answers> work;
        private final Answers answers = new Answers(routes, true, this::accept);

        Pass(BiConsumer<Change, Answers> work) {
            this.work = work;
        }

        private void accept(Change change) {
            work.accept(change, answers);
        }

        void over(Consumer<Consumer<Change>> changes) {
            changes.accept(answers::add);
            answers.flush();
        }
    }

    Rebuild(Routes routes, Audiences audiences, FormerAnswers former) {
        this.former = former;
        this.routes = routes;
        this.audiences = audiences;
        this.shadow = audiences.shadow();
    }

    /** Lookup entries depend on nothing, so they come first; then each table after its parent. */
    void fill(BiConsumer<Table, Consumer<Row>> rows) {
        for (Rule.Claims claims : routes.claims()) {
            Columns externalId = claims.externalId();
            if (externalId != null) {
                rows.accept(
                        claims.table(), row -> claim(claims.slot(), claims.key().link(row), externalId.audience(row)));
            }
        }
        for (Rule rule : routes.rules()) {
            List<Rule.Claims> asParent = routes.claimsOf(rule).stream()
                    .filter(claims -> claims.externalId() == null)
                    .toList();
            if (rule.keepsRows() || !asParent.isEmpty()) {
                new Pass((change, answers) -> remember(rule, asParent, ((Change.Insert) change).after(), answers))
                        .over(receiver -> rows.accept(
                                rule.table(), row -> receiver.accept(new Change.Insert(rule.table(), row))));
            }
        }
    }

    private void remember(Rule rule, List<Rule.Claims> asParent, Row row, Answers answers) {
        Audience audience = audienceOf(rule, row, answers);
        Row link = Audiences.keptUnder(rule, row);
        if (link != null) {
            audience = Audience.decode(
                    shadow.keep(rule.slot(), link, row, audience.encode(), rule.selector() instanceof Rule.Linked));
        }
        for (Rule.Claims claims : asParent) {
            claim(claims.slot(), claims.key().link(row), audience);
        }
    }

    private Audience audienceOf(Rule rule, @Nullable Row row, Answers answers) {
        return audiences.of(
                rule, row, (query, asked) -> former.of(rule, asked).orElseGet(() -> answers.of(query, asked)));
    }

    private void claim(int slot, @Nullable Row link, Audience audience) {
        if (link != null && !audience.isNobody()) {
            shadow.addClaims(slot, link, audience.encode(), 1);
        }
    }

    /**
     * The cut lacks the parents and lookup entries that were deleted before it, yet their dependants' changes belong to
     * someone. So until {@link #forgetDeleted}, each slot's negative holds their claims.
     */
    void recallDeleted(Consumer<Consumer<Change>> changes) {
        for (Rule.Claims claims : routes.claims()) {
            Rule rule = routes.rule(claims.table().name());
            Columns externalId = claims.externalId();
            new Pass((change, answers) -> {
                        Row row = ((Change.Delete) change).before();
                        claim(
                                -claims.slot(),
                                claims.key().link(row),
                                externalId == null ? loosely(rule, row, answers) : externalId.audience(row));
                    })
                    .over(receiver -> changes.accept(change -> {
                        if (change instanceof Change.Delete
                                && change.table().name().equals(rule.table().name())) {
                            receiver.accept(change);
                        }
                    }));
        }
    }

    void forgetDeleted() {
        routes.claims().forEach(claims -> shadow.clearClaims(-claims.slot()));
    }

    /** Sends each change to the audiences of its own rows, and moves no others. */
    void routeLoosely(Consumer<Consumer<Change>> batch, Outbox outbox) {
        new Pass((change, answers) -> {
                    Rule rule = routes.rule(change.table().name());
                    if (change instanceof Change.Truncate) {
                        outbox.truncate(change);
                    } else {
                        outbox.change(
                                change,
                                loosely(rule, Images.before(change), answers),
                                loosely(rule, Images.after(change), answers));
                    }
                })
                .over(batch);
    }

    private Audience loosely(Rule rule, @Nullable Row row, Answers answers) {
        Audience audience = audienceOf(rule, row, answers);
        return audience.isNobody() && rule.selector() instanceof Rule.Linked linked
                ? audiences.claimed(-linked.claims().slot(), Audiences.keptUnder(rule, row))
                : audience;
    }
}
