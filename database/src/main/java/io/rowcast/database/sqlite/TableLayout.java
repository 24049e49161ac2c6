package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.sqlite.IndexLayout.Term;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as SQLite holds it, with what a {@link Table} has no words for.
 *
 * @param body its CREATE statement from the opening bracket on
 * @param rowid a name that reaches the rowid; null if there is no rowid, or columns hide all its names
 */
record TableLayout(
        String name,
        Phrase body,
        List<Column> columns,
        List<String> primaryKey,
        List<IndexLayout> indexes,
        @Nullable String rowid) {
    static final List<String> ROWID_NAMES = List.of("_rowid_", "rowid", "oid");
    private static final String COLLATE = " COLLATE ";

    /** A row of {@code pragma_table_xinfo}. */
    private record Listed(
            String name,
            String type,
            boolean notNull,
            @Nullable String fallback,
            int keyPart,
            boolean computed) {}

    static TableLayout read(Connection connection, String name, SchemaEntries schema) throws SQLException {
        Phrase body = Phrase.parse(schema.sql(name)).body();
        List<IndexLayout> indexes = IndexLayout.read(connection, name, schema);
        List<Listed> listed = Sql.list(
                connection,
                "SELECT name, type, \"notnull\", dflt_value, pk, hidden FROM pragma_table_xinfo(?) ORDER BY cid",
                row -> new Listed(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getInt(5),
                        row.getInt(6) > 0),
                name);
        List<String> key = listed.stream()
                .filter(column -> column.keyPart() > 0)
                .sorted(Comparator.comparingInt(Listed::keyPart))
                .map(Listed::name)
                .toList();
        List<Term> keyTerms = keyTerms(indexes);
        List<Phrase> items = body.items();
        List<Column> columns = IntStream.range(0, listed.size())
                .mapToObj(i -> column(listed.get(i), items.get(i), keyTerms, body.find("STRICT") >= 0))
                .toList();
        String rowid = body.find("WITHOUT", "ROWID") >= 0 ? null : rowidName(columns);
        return new TableLayout(name, body, columns, key, indexes, rowid);
    }

    private static Column column(Listed listed, Phrase item, List<Term> keyTerms, boolean strict) {
        int collate = item.find("COLLATE");
        String collation = keyTerms.stream()
                .filter(term -> listed.name().equals(term.column()))
                .map(Term::collation)
                .findFirst()
                .orElse(collate < 0 ? IndexLayout.BINARY : item.get(collate + 1).name());
        // A primary key with no index of its own is the rowid.
        Column.Origin stored = listed.keyPart() > 0 && keyTerms.isEmpty() ? Column.Origin.COUNTER : Column.Origin.PLAIN;
        String fallback = listed.fallback() == null
                ? null
                : Phrase.parse(listed.fallback()).sql();
        return new Column(
                listed.name(),
                Declarations.type(listed.type(), strict),
                declared(listed.type(), collation),
                !listed.notNull() && listed.keyPart() == 0,
                listed.computed() ? Column.Origin.COMPUTED : stored,
                listed.computed() ? item.get(item.find("AS", "(") + 1).inside().sql() : fallback);
    }

    /** A column's type and collation, as {@link Column#declared} holds them. */
    static String declared(String type, String collation) {
        return collation.equalsIgnoreCase(IndexLayout.BINARY) ? type : type + COLLATE + collation;
    }

    static String typeOf(Column column) {
        int at = column.declared().lastIndexOf(COLLATE);
        return at < 0 ? column.declared() : column.declared().substring(0, at);
    }

    static String collationOf(Column column) {
        int at = column.declared().lastIndexOf(COLLATE);
        return at < 0 ? IndexLayout.BINARY : column.declared().substring(at + COLLATE.length());
    }

    private static @Nullable String rowidName(List<Column> columns) {
        Stream<String> alias = columns.stream()
                .filter(column -> column.origin() == Column.Origin.COUNTER)
                .map(Column::name);
        Stream<String> unhidden = ROWID_NAMES.stream()
                .filter(name -> columns.stream()
                        .noneMatch(column -> Names.smallAscii(column.name()).equals(name)));
        return Stream.concat(alias, unhidden).findFirst().orElse(null);
    }

    private static List<Term> keyTerms(List<IndexLayout> indexes) {
        return indexes.stream()
                .filter(index -> index.origin() == IndexLayout.Origin.PRIMARY_KEY)
                .flatMap(index -> index.terms().stream())
                .toList();
    }

    /** What finds exactly one row: the rowid, or else the primary key. Empty if nothing does. */
    List<Term> locator() {
        return rowid == null ? keyTerms(indexes) : List.of(Term.of(rowid, IndexLayout.BINARY));
    }

    /** The primary key, or else the rowid. */
    List<Term> keyOrLocator() {
        return keyTerms(indexes).isEmpty() ? locator() : keyTerms(indexes);
    }

    List<IndexLayout> uniqueIndexes() {
        return indexes.stream().filter(IndexLayout::unique).toList();
    }

    List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    Optional<Column> column(String spelling) {
        String folded = Names.smallAscii(spelling);
        return columns.stream()
                .filter(column -> Names.smallAscii(column.name()).equals(folded))
                .findFirst();
    }

    boolean hasConflictClause() {
        return body.items().stream().anyMatch(item -> item.find("ON", "CONFLICT") >= 0);
    }

    Table table(List<ForeignKey> foreignKeys) {
        List<Index> others = indexes.stream()
                .filter(index -> index.origin() != IndexLayout.Origin.PRIMARY_KEY)
                .map(this::index)
                .toList();
        return new Table(TableName.of(name), SqliteDatabase.ENGINE, columns, primaryKey, others, foreignKeys);
    }

    private Index index(IndexLayout index) {
        List<String> names = index.columns();
        boolean plain = !names.isEmpty() && index.terms().stream().allMatch(this::isPlain);
        return new Index(
                index.origin() == IndexLayout.Origin.STATEMENT
                        ? index.name()
                        : name + "_" + String.join("_", names) + "_key",
                index.unique(),
                names,
                plain ? null : index.definition());
    }

    private boolean isPlain(Term term) {
        Column column = column(requireNonNull(term.column())).orElseThrow();
        return !term.descending() && term.collation().equalsIgnoreCase(collationOf(column));
    }
}
