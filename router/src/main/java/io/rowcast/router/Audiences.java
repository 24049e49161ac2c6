package io.rowcast.router;

import io.rowcast.core.Row;
import io.rowcast.store.Shadow;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Finds who a row belongs to by its rule and the claims of a shadow, which it does not change. */
record Audiences(Shadow shadow, Set<String> externalIds) {
    /** The link under which the rows of a query route are kept. */
    static final Row NO_LINK = Row.of("");

    Audience of(Rule rule, @Nullable Row row, BiFunction<RowQuery, Row, Audience> answers) {
        if (row == null || !rule.passes(row)) {
            return Audience.NOBODY;
        } else if (rule.selector() instanceof Rule.Local local) {
            return local.audience().apply(row, externalIds);
        } else if (rule.selector() instanceof Rule.Linked linked) {
            return claimed(linked.claims().slot(), linked.columns().link(row));
        }
        return answers.apply(((Rule.Asked) rule.selector()).query(), row);
    }

    Audience claimed(int slot, @Nullable Row link) {
        return link == null
                ? Audience.NOBODY
                : Audience.union(
                        shadow.claims(slot, link).stream().map(Audience::decode).toList());
    }

    /** Where the shadow keeps a row. Null if it does not, since no other row could change its audience. */
    static @Nullable Row keptUnder(Rule rule, @Nullable Row row) {
        if (row == null || !rule.keepsRows() || !rule.passes(row)) {
            return null;
        }
        return rule.selector() instanceof Rule.Linked linked ? linked.columns().link(row) : NO_LINK;
    }

    /** The audience that a query gave when the row last changed. */
    Optional<Audience> remembered(Rule rule, Row row) {
        return shadow.audience(rule.slot(), NO_LINK, row).map(Audience::decode);
    }
}
