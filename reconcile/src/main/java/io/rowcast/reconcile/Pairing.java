package io.rowcast.reconcile;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.core.Traits;
import io.rowcast.core.role.DirectorySnapshot;
import io.rowcast.core.role.Snapshot;
import io.rowcast.core.type.ForeignType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.transform.Outline;
import io.rowcast.transform.TableTransform;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the rows that one transform makes are set beside those of its target table. A target row is read with the
 * destination's columns first, and then the table's others, so that it can be put back whole.
 */
public final class Pairing {
    private final TableTransform transform;
    private final Outline outline;
    private final Destination destination;
    private final List<Column> read;
    private final BitSet writable = new BitSet();
    private final int[] compared;
    private final boolean comparesAll;
    private final List<String> unverified = new ArrayList<>();
    private final Map<Integer, Function<String, @Nullable String>> spellings = new HashMap<>();
    private final List<Fields> scopes;

    /** The key's positions at a target that is no database, where no row is written without its key. */
    private final int[] keyInEveryRow;

    public Pairing(TableTransform transform, Request.Choice choice) {
        this.transform = transform;
        this.outline = transform.outline();
        this.destination = transform.destination();
        List<Column> columns = destination.columns();
        read = Stream.concat(
                        columns.stream(),
                        destination.table().columns().stream()
                                .filter(column ->
                                        column.origin() != Column.Origin.COMPUTED && !columns.contains(column)))
                .toList();
        BitSet checked = new BitSet();
        IntStream.of(destination.identity()).forEach(checked::set);
        writable.or(checked);
        for (int at = 0; at < columns.size(); at++) {
            Column column = columns.get(at);
            if (isChosen(column.name(), choice)) {
                writable.set(at);
                if (destination.isRepeatable(at)) {
                    checked.set(at);
                } else {
                    unverified.add(column.name());
                }
            }
            if (!isCopyOfItsLike(column)) {
                int position = at;
                Spelling.of(column).ifPresent(spelling -> spellings.put(position, spelling));
            }
        }
        compared = checked.stream().toArray();
        comparesAll = compared.length == columns.size();
        keyInEveryRow = IntStream.of(destination.identity())
                .filter(at -> columns.get(at).type() instanceof ForeignType)
                .toArray();
        scopes = outline.scopes().stream().map(Row::fields).toList();
    }

    /** A derived column counts only if all that it is made from does. */
    private boolean isChosen(String column, Request.Choice choice) {
        Set<String> inputs = outline.inputs().get(column);
        return inputs != null
                && choice.targetColumns().takes(column)
                && inputs.stream().allMatch(input -> choice.sourceColumns().takes(input));
    }

    private boolean isCopyOfItsLike(Column column) {
        Column original = outline.originals().get(column.name());
        return original != null
                && original.type().equals(column.type())
                && source().engine().equals(destination.table().engine());
    }

    /** Why its rows cannot be compared, as words that follow the table's name. */
    public Optional<String> obstacle(Request.Choice choice) {
        if (destination.traits().filling() == Traits.Filling.ACCUMULATED) {
            return Optional.of("holds history or sums, which the source cannot give again");
        }
        boolean leavesOut = IntStream.of(destination.identity())
                .anyMatch(at -> !isChosen(destination.columns().get(at).name(), choice));
        return !destination.isKeyed() && leavesOut
                ? Optional.of("has no key, so its rows cannot be compared by only some columns")
                : Optional.empty();
    }

    public TableTransform transform() {
        return transform;
    }

    public Table source() {
        return transform.mapping().source();
    }

    public Destination destination() {
        return destination;
    }

    Outline outline() {
        return outline;
    }

    List<Column> read() {
        return read;
    }

    List<String> unverified() {
        return unverified;
    }

    /** The positions of the fields that are compared. */
    int[] compared() {
        return compared.clone();
    }

    boolean isWritable(int position) {
        return writable.get(position);
    }

    /** Whether the field is made from a column that the rules hash. */
    boolean isMasked(int position) {
        return !Collections.disjoint(
                outline.inputs().getOrDefault(read.get(position).name(), Set.of()),
                transform.mapping().maskedColumns());
    }

    /** Whether the field goes to a directory's attribute for a password, or is made from one. */
    boolean isSecret(int position) {
        Column column = read.get(position);
        Predicate<String> secret = DirectorySnapshot.SECRET.asMatchPredicate();
        return (column.type() instanceof ForeignType && secret.test(column.name()))
                || (source().engine().equals(DirectorySnapshot.ENGINE)
                        && outline.inputs().getOrDefault(column.name(), Set.of()).stream()
                                .anyMatch(secret));
    }

    List<Column> keyColumns() {
        return IntStream.of(destination.identity()).mapToObj(read::get).toList();
    }

    /** The compared fields of a row that the transform made. */
    Row ofSource(Row row) {
        return comparesAll ? row : row.project(compared);
    }

    /** The compared fields of a row that was read from the target. */
    Row ofTarget(Row row) {
        return comparesAll && read.size() == compared.length ? row : row.project(compared);
    }

    /** A row of either end, with each value in its one spelling. */
    Row respelled(Row row) {
        if (spellings.isEmpty()) {
            return row;
        }
        Fields fields = row.fields();
        RowBuilder builder = new RowBuilder();
        for (int at = 0; at < fields.count(); at++) {
            Function<String, @Nullable String> spelling = spellings.get(at);
            String text = spelling == null ? null : fields.text(at);
            if (spelling == null || text == null) {
                builder.copy(fields, at);
            } else {
                builder.add(spelling.apply(text));
            }
        }
        return builder.build();
    }

    /** What tells a row of either end from all others. */
    Row identity(Row row) {
        return destination.identityOf(respelled(row));
    }

    /** These columns of a row of either end; empty unless it has a value in each. */
    Optional<Row> valuesOf(List<String> columns, Row row) {
        Fields fields = row.fields();
        int[] positions = columns.stream()
                .mapToInt(name -> read.indexOf(destination.table().column(name)))
                .toArray();
        return IntStream.of(positions)
                        .allMatch(at -> at >= 0 && at < fields.count() && fields.isSet(at) && !fields.isNull(at))
                ? Optional.of(row.project(positions))
                : Optional.empty();
    }

    /** Whether both ends have the row, and it differs in one of these columns. */
    boolean differsIn(List<String> columns, Difference difference) {
        Row source = difference.source();
        Row target = difference.target();
        return source != null
                && target != null
                && difference.unfit() == null
                && differing(source, target).stream()
                        .anyMatch(at -> columns.contains(read.get(at).name()));
    }

    /** The compared fields in which two rows differ. */
    BitSet differing(Row source, Row target) {
        Fields one = respelled(source).fields();
        Fields other = respelled(target).fields();
        BitSet differing = new BitSet();
        for (int at : compared) {
            differing.set(at, !one.sameAt(at, other));
        }
        return differing;
    }

    /** Whether a target row can be this transform's. The others belong to other streams or other tables. */
    boolean owns(Row target) {
        Fields key = target.fieldsAt(keyInEveryRow);
        for (int at : keyInEveryRow) {
            if (key.isNull(at)) {
                return false;
            }
        }
        if (scopes.isEmpty()) {
            return true;
        }
        Fields fields = target.fields();
        return scopes.stream()
                .anyMatch(scope ->
                        IntStream.range(0, scope.count()).allMatch(at -> !scope.isSet(at) || scope.sameAt(at, fields)));
    }

    /** The rows that may be its own, where the target can pick those. */
    Optional<Snapshot.Selection> share() {
        if (scopes.isEmpty() || scopes.size() > Snapshot.Among.MOST_VALUES) {
            return Optional.empty();
        }
        int[] fixed = IntStream.range(0, scopes.get(0).count())
                .filter(scopes.get(0)::isSet)
                .toArray();
        return Optional.of(new Snapshot.Among(
                IntStream.of(fixed).mapToObj(read::get).toList(),
                outline.scopes().stream()
                        .map(scope -> scope.project(fixed))
                        .distinct()
                        .toList()));
    }

    /** Whether a target row that the source lacks is as the stream would have left it. */
    boolean isAsIfDeleted(Row target) {
        if (outline.absence() == Outline.Absence.DELETED || outline.absence() == Outline.Absence.KEPT) {
            return outline.absence() == Outline.Absence.KEPT;
        }
        Fields mark = respelled(outline.mark()).fields();
        Fields fields = respelled(target).fields();
        return IntStream.range(0, mark.count())
                .filter(mark::isSet)
                .allMatch(at ->
                        outline.timed().contains(read.get(at).name()) ? !fields.isNull(at) : mark.sameAt(at, fields));
    }

    /** Whether the source's constraints already keep two of its rows from giving the same key. */
    boolean isUniqueAtSource() {
        List<String> copied = keyColumns().stream()
                .flatMap(column -> Stream.ofNullable(outline.originals().get(column.name()))
                        .filter(original -> column.type().takesUnchanged(original.type())
                                || original.type() instanceof IntegerType))
                .map(Column::name)
                .toList();
        return !source().key().isEmpty() && copied.containsAll(source().key());
    }

    boolean isUniqueAtTarget() {
        List<String> key = destination.table().key();
        return !key.isEmpty()
                && keyColumns().stream().map(Column::name).toList().containsAll(key);
    }
}
