package io.rowcast.router;

import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who gets a row: every target, or those with some external ids. */
public final class Audience {
    static final Audience EVERYONE = new Audience(true, Set.of());
    static final Audience NOBODY = new Audience(false, Set.of());

    private final boolean everyone;
    private final Set<String> ids;

    private Audience(boolean everyone, Set<String> ids) {
        this.everyone = everyone;
        this.ids = ids;
    }

    /** No target has an empty id, so that is nobody, as NULL is. */
    static Audience of(@Nullable String id) {
        return id == null || id.isEmpty() ? NOBODY : new Audience(false, Set.of(id));
    }

    static Audience of(Stream<String> ids) {
        return new Audience(false, ids.filter(id -> !id.isEmpty()).collect(Collectors.toUnmodifiableSet()));
    }

    static Audience union(List<Audience> audiences) {
        if (audiences.size() == 1) {
            return audiences.get(0);
        }
        return audiences.contains(EVERYONE) ? EVERYONE : of(audiences.stream().flatMap(each -> each.ids.stream()));
    }

    public boolean includes(String externalId) {
        return everyone || ids.contains(externalId);
    }

    boolean isEveryone() {
        return everyone;
    }

    boolean isNobody() {
        return !everyone && ids.isEmpty();
    }

    /** Empty for everyone. */
    Set<String> ids() {
        return ids;
    }

    Audience within(Audience other) {
        return everyone ? other : of(ids.stream().filter(other::includes));
    }

    /** The stored form, which is equal for equal audiences: the ids in order, or one NULL for everyone. */
    Row encode() {
        return everyone ? Row.of((String) null) : Row.of(ids.stream().sorted().toArray(String[]::new));
    }

    static Audience decode(Row stored) {
        Fields fields = stored.fields();
        if (fields.isNull(0)) {
            return EVERYONE;
        }
        return fields.count() == 1
                ? of(fields.text(0))
                : of(IntStream.range(0, fields.count()).mapToObj(fields::text));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Audience audience && everyone == audience.everyone && ids.equals(audience.ids);
    }

    @Override
    public int hashCode() {
        return ids.hashCode() + Boolean.hashCode(everyone);
    }

    @Override
    public String toString() {
        return everyone ? "everyone" : ids.isEmpty() ? "nobody" : String.join(", ", new TreeSet<>(ids));
    }
}
