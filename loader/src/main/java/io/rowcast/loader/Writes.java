package io.rowcast.loader;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Write;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the writes to single rows, or to single families, have in common. */
final class Writes {
    private static final int OBJECT_OVERHEAD = 48;

    private Writes() {}

    /** The writes that can share a statement have equal shapes. */
    record Shape(Destination destination, Class<?> kind, BitSet unset) {
        private static final BitSet NONE_UNSET = new BitSet(0);

        static Shape of(Write write) {
            if (takesFamily(write)) {
                return new Shape(
                        write.destination(),
                        write.getClass(),
                        write.destination().identityOf(found(write)).unset());
            }
            boolean whole = write instanceof Write.Delete || !written(write).isPartial();
            return new Shape(
                    write.destination(),
                    write.getClass(),
                    whole ? NONE_UNSET : written(write).unset());
        }
    }

    /** Sorts items by kind, keeping their order. Neighbours mostly belong together, which spares looking each one up. */
    static <T> Collection<List<T>> split(List<T> items, Function<T, Object> kindOf) {
        Map<Object, List<T>> kinds = new LinkedHashMap<>();
        Object lastKind = null;
        List<T> last = List.of();
        for (T item : items) {
            Object kind = kindOf.apply(item);
            if (!kind.equals(lastKind)) {
                lastKind = kind;
                last = kinds.computeIfAbsent(kind, unused -> new ArrayList<>());
            }
            last.add(item);
        }
        return kinds.values();
    }

    /** Whether it deletes or marks all the rows made from one source row. */
    static boolean takesFamily(Write write) {
        if (write instanceof Write.MarkAll all) {
            Destination destination = all.destination();
            Row where = all.where();
            return where != null
                    && destination.standsForFamily(where)
                    && !destination.familyOf(where).isPartial()
                    && destination.identityAlone(where).equals(where);
        }
        return write instanceof Write.Delete delete && write.destination().standsForFamily(delete.before());
    }

    /** Whether it may take away the values that other rows refer to. */
    static boolean abandons(Write write, int[] referenced) {
        return write instanceof Write.Delete
                || write instanceof Write.Release
                || (write instanceof Write.Update update
                        && !update.before()
                                .project(referenced)
                                .equals(update.after().over(update.before()).project(referenced)));
    }

    /** Whether it is an update that may change one of these sets of columns. */
    static boolean changesAny(Write write, List<int[]> columns) {
        return !columns.isEmpty()
                && write instanceof Write.Update update
                && columns.stream().anyMatch(positions -> !update.before().sameAt(positions, update.after()));
    }

    /** The row whose identity says which row of the target is meant. */
    static Row found(Write write) {
        if (write instanceof Write.Update update) {
            return update.before();
        } else if (write instanceof Write.MarkAll all) {
            return requireNonNull(all.where());
        }
        return write instanceof Write.Delete delete ? delete.before() : written(write);
    }

    /** The values that a write leaves. A delete or a truncate has none. */
    static Row written(Write write) {
        if (write instanceof Write.Insert insert) {
            return insert.after();
        } else if (write instanceof Write.Update update) {
            return update.after();
        } else if (write instanceof Write.Upsert upsert) {
            return upsert.after();
        } else if (write instanceof Write.Release release) {
            return release.after();
        } else if (write instanceof Write.MarkAll all) {
            return all.after();
        }
        return ((Write.Mark) write).after();
    }

    /** What it writes to a row that is there. An event may be a repeat, and so leaves what only inserts write. */
    static Row overExisting(Write write) {
        Destination destination = write.destination();
        return write instanceof Write.Upsert && destination.traits().unordered()
                ? destination.withoutInsertOnly(written(write))
                : written(write);
    }

    /** Roughly the heap that a write takes. */
    static int weight(Write write) {
        return OBJECT_OVERHEAD
                + found(write).weight()
                + (write instanceof Write.Update update ? update.after().weight() : 0);
    }

    /** The row with these values in the place of these fields. */
    static Row with(Row row, int[] positions, List<String> texts) {
        List<Integer> replaced = IntStream.of(positions).boxed().toList();
        Fields fields = row.fields();
        RowBuilder builder = new RowBuilder();
        for (int i = 0; i < fields.count(); i++) {
            if (replaced.contains(i)) {
                builder.add(texts.get(replaced.indexOf(i)));
            } else {
                builder.copy(fields, i);
            }
        }
        return builder.build();
    }

    /** The row with one value, or NULL, in the place of these fields. */
    static Row with(Row row, BitSet positions, @Nullable String text) {
        Fields fields = row.fields();
        RowBuilder builder = new RowBuilder();
        for (int i = 0; i < fields.count(); i++) {
            if (positions.get(i) && fields.isSet(i)) {
                builder.add(text);
            } else {
                builder.copy(fields, i);
            }
        }
        return builder.build();
    }
}
