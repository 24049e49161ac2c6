package io.rowcast.node.stream;

import io.rowcast.core.Fields;
import io.rowcast.core.Names;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.node.plan.ModePlan;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.reconcile.Mode;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.reconcile.Pairing;
import io.rowcast.reconcile.Request;
import io.rowcast.reconcile.TableRun;
import io.rowcast.store.RowFile;
import io.rowcast.transform.Handover;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Matches the names in a request with a stream's tables and columns. */
final class Choices {
    private Choices() {}

    /** The legs that a request means. Fails as wrong usage if it names what the stream lacks. */
    static List<StreamPlan.Leg> legs(StreamPlan plan, ModePlan modes, Request request) {
        Request.Choice choice = request.choice();
        requireKnown(
                "table", choice.tables(), plan.legs().stream().flatMap(leg -> Stream.of(names(leg.source(), plan))));
        List<StreamPlan.Leg> legs = plan.legs().stream()
                .filter(leg -> choice.tables().takes(names(leg.source(), plan)))
                .toList();
        requireKnown(
                "source column",
                choice.sourceColumns(),
                legs.stream().flatMap(leg -> leg.source().columnNames().stream()));
        requireKnown(
                "target column",
                choice.targetColumns(),
                legs.stream().flatMap(leg -> leg.destination().table().columnNames().stream()));
        Mode mode = request.mode();
        if (!legs.isEmpty()
                && legs.stream()
                        .noneMatch(leg -> modes.of(leg.source()).settings().serves(mode))) {
            throw RowcastException.setup(
                    "mode " + mode.word() + " needs `" + ModeSettings.keyFor(mode) + "`, which is not set for "
                            + Words.tables(legs.stream()
                                    .map(leg -> leg.source().name())
                                    .distinct()
                                    .toList()),
                    "add it to the table's item in `tables`, or choose another mode");
        }
        return legs;
    }

    /** Fails as wrong usage if a request cannot serve a stream that crosses nodes. */
    static void requireAbleToCross(Request request) {
        if (request.mode() != Mode.FULL && request.action() != Request.Action.UNDO) {
            throw RowcastException.setup(
                    "mode " + request.mode().word() + " cannot cross to another node",
                    "use the full mode, in which the nodes exchange only hashes and the rows that differ");
        }
    }

    /** Fails as wrong usage if the filter reads a column whose values stay at the source's node. */
    static void requireSentColumns(List<StreamPlan.Leg> legs, Request request) {
        String filter = request.choice().sourceFilter();
        if (filter == null) {
            return;
        }
        Handover.of(legs.stream().map(leg -> leg.transform().mapping()).toList())
                .values()
                .forEach(handover -> handover.withheldFrom(filter).ifPresent(column -> {
                    throw RowcastException.setup(
                            "--source-filter reads column " + column + " of table "
                                    + handover.source().name() + ", which does not leave its node",
                            "filter by columns that are copied, or name the rows with --input-file");
                }));
    }

    private static String[] names(Table table, StreamPlan plan) {
        TableName name = table.name();
        return new String[] {
            name.toString(), (name.schema().isEmpty() ? plan.source().schema() : name.schema()) + "." + name.name()
        };
    }

    private static void requireKnown(String kind, Request.NameChoice choice, Stream<String> names) {
        List<String> known = names.toList();
        Stream.concat(choice.included().stream(), choice.excluded().stream())
                .filter(typed -> known.stream().noneMatch(typed::equalsIgnoreCase))
                .findFirst()
                .ifPresent(typed -> {
                    throw unknown(kind, typed, known);
                });
    }

    private static RowcastException unknown(String kind, String typed, List<String> known) {
        return RowcastException.setup(
                "the pipe has no " + kind + " " + typed
                        + Names.nearest(typed, known)
                                .map(name -> "; the nearest is " + name)
                                .orElse(""),
                "correct the name");
    }

    /**
     * Sends those of the run's keys that are for this table. A key may also name the target table. One that names no
     * table is for each whose key is one column, if there is any.
     */
    static void forEachKey(
            RowFile keys, TableRun run, List<TableRun> runs, StreamPlan plan, Consumer<Request.Key> receiver) {
        Map<String, Boolean> meant = new HashMap<>();
        boolean takesUnnamed = hasSingleKey(run) || runs.stream().noneMatch(Choices::hasSingleKey);
        forEachKey(keys, key -> {
            if (key.table() == null
                    ? takesUnnamed
                    : meant.computeIfAbsent(key.table(), typed -> isMeant(typed, key.line(), run.pairing(), plan))) {
                receiver.accept(key);
            }
        });
    }

    /** Sends all of the run's keys. */
    static void forEachKey(RowFile keys, Consumer<Request.Key> receiver) {
        keys.forEach((line, rows) -> {
            Fields values = rows.get(1).fields();
            receiver.accept(new Request.Key(
                    rows.get(0).fields().text(0),
                    IntStream.range(0, values.count()).mapToObj(values::text).toList(),
                    line));
        });
    }

    private static boolean hasSingleKey(TableRun run) {
        return run.pairing().destination().isKeyed()
                && run.pairing().destination().identity().length == 1;
    }

    /** A target table's name comes first, since its key is what the values are of. */
    private static boolean isMeant(String typed, int line, Pairing pairing, StreamPlan plan) {
        if (plan.destinations().stream().anyMatch(each -> each.toString().equalsIgnoreCase(typed))) {
            return pairing.destination().toString().equalsIgnoreCase(typed);
        }
        List<String> known = plan.legs().stream()
                .flatMap(leg -> Stream.of(names(leg.source(), plan)))
                .toList();
        if (known.stream().noneMatch(typed::equalsIgnoreCase)) {
            throw unknown("table", typed + ", which line " + line + " of the file of keys names", known);
        }
        return Stream.of(names(pairing.source(), plan)).anyMatch(typed::equalsIgnoreCase);
    }
}
