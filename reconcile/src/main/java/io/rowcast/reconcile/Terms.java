package io.rowcast.reconcile;

import io.rowcast.core.Column;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnLimit;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.TextType;
import io.rowcast.store.TableJson;
import io.rowcast.transform.Mapping;
import io.rowcast.transform.TableTransform;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a sender must know, beside its own rules, to make one mapping's rows as the receiver does.
 *
 * @param writers all the mappings into the target table, which share its columns out
 * @param target the target table's definition
 */
public record Terms(
        Writer compared,
        List<Writer> writers,
        String target,
        String sourceId,
        String targetId,
        Request.NameChoice sourceColumns,
        Request.NameChoice targetColumns,
        long salt) {
    /** What a lookup at the target gives is not compared, so it may as well give nothing. */
    private static final Queries NO_ANSWERS = (sql, parameters) -> new Queries.Query() {
        @Override
        public List<Column> columns() {
            return List.of(Column.of("", new DynamicType(DynamicType.Affinity.NONE, TextType.UNLIMITED), true));
        }

        @Override
        public List<List<Row>> run(List<Row> rows, int mostRows) {
            return Collections.nCopies(rows.size(), List.of());
        }
    };

    /** One of a source table's mappings, by its place among them. */
    public record Writer(TableName table, int item) {
        static Writer of(Mapping mapping, List<Mapping> all) {
            TableName table = mapping.source().name();
            return new Writer(table, ofTable(table, all).indexOf(mapping));
        }

        private static List<Mapping> ofTable(TableName table, List<Mapping> all) {
            return all.stream()
                    .filter(each -> each.source().name().equals(table))
                    .toList();
        }

        Optional<Mapping> in(List<Mapping> all) {
            return item < 0
                    ? Optional.empty()
                    : ofTable(table, all).stream().skip(item).findFirst();
        }
    }

    /**
     * A sender's side of its stream.
     *
     * @param mappings for the tables as they travel
     * @param hashKey the pipe's, if the sender has it
     */
    public record Sender(List<Mapping> mappings, String schema, String catalog, Optional<byte[]> hashKey) {}

    /** {@code all} are the stream's mappings, in the order of the pipe. */
    public static Terms of(
            Pairing pairing, List<Mapping> all, String sourceId, String targetId, Request.Choice choice) {
        Mapping own = pairing.transform().mapping();
        return new Terms(
                Writer.of(own, all),
                all.stream()
                        .filter(mapping -> mapping.targetName().equals(own.targetName()))
                        .map(mapping -> Writer.of(mapping, all))
                        .toList(),
                TableJson.write(pairing.destination().table()),
                sourceId,
                targetId,
                choice.sourceColumns(),
                choice.targetColumns(),
                new SecureRandom().nextLong());
    }

    /** Empty if the sender's rules do not fit them. */
    Optional<Pairing> pairing(Sender sender) {
        Table table = TableJson.read(target);
        Function<Writer, Optional<Mapping>> find =
                writer -> writer.in(sender.mappings()).map(mapping -> mapping.renamed(table.name()));
        // With another key the sums differ, and every row is fetched.
        byte[] hashKey = sender.hashKey().orElse(new byte[1]);
        TableTransform.Context context = new TableTransform.Context(
                sourceId,
                targetId,
                sender.schema(),
                sender.catalog(),
                Clock.systemUTC(),
                () -> hashKey,
                NO_ANSWERS,
                NO_ANSWERS,
                () -> new TableTransform.Context.Batch(0, Instant.EPOCH),
                name -> false,
                column -> ColumnLimit.NONE,
                false,
                name -> EventTraits.NONE);
        List<Mapping> mappings = writers.stream()
                .distinct()
                .flatMap(writer -> find.apply(writer).stream())
                .toList();
        return TableTransform.bindAll(mappings, table, context, problem -> {}).stream()
                .filter(transform -> find.apply(compared).equals(Optional.of(transform.mapping())))
                .findFirst()
                .map(transform -> new Pairing(
                        transform,
                        new Request.Choice(Request.NameChoice.ALL, sourceColumns, targetColumns, null, false, null)));
    }
}
