package io.rowcast.transform;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnLimit;
import io.rowcast.core.type.InvalidValueException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Turns one source table's changes into writes to one target table. One thread uses it at a time. */
public final class TableTransform {
    private final Mapping mapping;
    private final Destination destination;
    private final Context context;
    private final Clock clock;
    private final BiConsumer<Change, Output> composer;
    private final boolean passesThrough;
    private final List<Lookup> lookups;
    private final Supplier<Outline> outline;
    private final RowMaker finder;
    private final Binding binding;
    private final Map<String, Long> replacements = new TreeMap<>();

    /**
     * What the rules of a stream draw on.
     *
     * @param sourceId the source link's external id
     * @param sourceSchema the source link's own schema
     * @param hashKey asked only once a value is hashed
     * @param batch the batch whose change is being transformed
     * @param addedToByOthers whether another stream has additive rules for a target table
     * @param limits what each column of the target cannot hold although its type can
     * @param takesEvents whether the target needs whole rows in every write
     * @param events the traits of each source table's topic
     */
    public record Context(
            String sourceId,
            String targetId,
            String sourceSchema,
            String sourceCatalog,
            Clock clock,
            Supplier<byte[]> hashKey,
            Queries source,
            Queries target,
            Supplier<Batch> batch,
            Predicate<TableName> addedToByOthers,
            Function<Column, ColumnLimit> limits,
            boolean takesEvents,
            Function<TableName, EventTraits> events) {
        /** What the variables {@code batch_id} and {@code batch_start_time} stand for. */
        public record Batch(long id, Instant start) {}
    }

    private TableTransform(
            Binding binding, TableWriters table, Destination destination, Context context, Checks checks) {
        this.mapping = binding.mapping();
        this.destination = destination;
        this.context = context;
        this.clock = context.clock();
        FieldWriters writers = new FieldWriters(binding.plan(), context, checks);
        RowMakers makers = new RowMakers(binding, table, destination, writers, checks);
        Input nothing = new Output(clock).input(null, null);
        boolean ofEvents = mapping.source().comesAsEvents();
        if (mapping.into().audit()) {
            composer = new AuditWrites(binding, destination, makers);
        } else if (ofEvents && destination.isKeyed()) {
            composer = new EventWrites(binding, table, destination, makers, nothing);
        } else {
            composer = new RowWrites(binding, table, destination, makers, nothing);
        }
        passesThrough = !ofEvents && !mapping.declaresShare() && makers.passesThrough();
        finder = makers.found(false);
        this.binding = binding;
        outline = () -> Outline.of(binding, table, makers, new Output(clock).input(null, null));
        lookups = writers.lookups();
    }

    /**
     * Fits all of a stream's mappings into one table to that table, as it is or will be.
     *
     * @return transforms that share one destination, in the order to load them in; none if there is a problem
     */
    public static List<TableTransform> bindAll(
            List<Mapping> intoOneTable, Table target, Context context, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        List<Binding> bindings = intoOneTable.stream()
                .flatMap(mapping -> Plan.of(mapping, checks::refuse).stream())
                .map(plan -> new Binding(plan, target, checks))
                .toList();
        TableWriters table = new TableWriters(bindings, target, context, checks);
        // After a misspelt column, further checks would only repeat the news.
        if (bindings.isEmpty() || !checks.passed()) {
            return List.of();
        }
        table.check();
        Destination destination = table.destination(share(bindings.get(0), target, context, checks));
        List<TableTransform> transforms = table.inLoadOrder().stream()
                .map(binding -> new TableTransform(binding, table, destination, context, checks))
                .toList();
        return checks.passed() ? transforms : List.of();
    }

    private static Map<String, String> share(Binding binding, Table target, Context context, Checks checks) {
        MappingSettings.Share share = binding.mapping().share();
        if (share == null) {
            return Map.of();
        }
        try {
            String name = binding.shareColumn()
                    .orElseThrow(() -> new InvalidValueException("written, since the target computes it"));
            return Map.of(name, target.column(name).type().encode(context.sourceId()));
        } catch (InvalidValueException invalid) {
            checks.refuse(
                    share.location(),
                    "column " + share.column() + " of target table " + target.name() + " cannot hold the external id "
                            + context.sourceId() + ": it would be " + invalid.getMessage(),
                    "change the column, or the link's `external_id`");
            return Map.of();
        }
    }

    public Mapping mapping() {
        return mapping;
    }

    public Destination destination() {
        return destination;
    }

    /** Tells of the queries at the target that are not valid. Binding lets them pass, as their tables may be missing. */
    public void checkQueries(Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        lookups.forEach(lookup -> lookup.check(context, checks));
    }

    /**
     * Hands on the writes that a change asks for, if any. It may be called again for the same change.
     *
     * @throws RowException if a value does not fit its column or a rule fails; no write has been handed on then
     */
    public void apply(Change change, Consumer<Write> writes) {
        if (passesThrough && composer instanceof RowWrites rows) {
            Write write = rows.unchanged(change, !mapping.into().keepsDeletedRows());
            if (write != null) {
                writes.accept(write);
                return;
            }
        }
        Output output = new Output(clock);
        composer.accept(change, output);
        output.replaced().forEach(column -> replacements.merge(column, 1L, Long::sum));
        output.writes().forEach(writes);
    }

    public Outline outline() {
        return outline.get();
    }

    /**
     * A target row with only the fields that find all those that a source row gives.
     *
     * @throws RowException if a value of the key does not fit
     */
    public Row keyOf(Row source) {
        return finder.make(new Output(clock).input(source, source));
    }

    /** The target columns that get a hash. */
    public List<String> hashedColumns() {
        return binding.names(PlannedColumn::hashes);
    }

    /** For each of the other target columns, the source columns that it is made from. */
    public Map<String, Set<String>> clearInputs() {
        Map<String, Set<String>> inputs = Outline.inputs(binding);
        hashedColumns().forEach(inputs::remove);
        return inputs;
    }

    public boolean looksUp() {
        return !lookups.isEmpty();
    }

    /** Names a change's table and key for a message, with nothing that is masked. */
    public String describe(Change change) {
        return mapping.describe(change);
    }

    /** How many values {@code on_invalid} has replaced in each target column since this was last called. */
    public Map<String, Long> takeReplacements() {
        Map<String, Long> taken = new TreeMap<>(replacements);
        replacements.clear();
        return taken;
    }

    public boolean runsQueries() {
        return !lookups.isEmpty();
    }

    List<Lookup> lookups() {
        return lookups;
    }
}
