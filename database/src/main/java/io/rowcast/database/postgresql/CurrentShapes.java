package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shapes of a capture's tables, from one drain to the next. Reading them costs far more than a small drain, so they are read
 * again only when a catalog row that they are made from has come, gone or been written.
 */
final class CurrentShapes {
    /**
     * A default is set or dropped together with a write to its column's row, and what a domain, an array or a range is made of
     * never changes, so their catalogs are left out.
     */
    private static final String STAMP = Stream.of(
                    "pg_class WHERE oid = ANY (ids)",
                    "pg_attribute WHERE attrelid = ANY (ids) AND attnum > 0",
                    "pg_trigger WHERE tgrelid = ANY (ids)",
                    "pg_index WHERE indrelid = ANY (ids) AND NOT indimmediate",
                    "pg_inherits WHERE inhparent = ANY (ids)",
                    "pg_publication_rel WHERE prrelid = ANY (ids)",
                    "pg_publication",
                    "pg_enum",
                    "pg_namespace WHERE nspname = ANY (schemas)")
            .map(rows -> "(SELECT sum(hashtextextended(xmin::text, 0)) FROM " + rows + ")")
            .collect(joining(", ' ', ", "SELECT concat(", ") FROM CAST(? AS oid[]) ids, CAST(? AS name[]) schemas"));

    private final Server server;
    private final Watch watch;
    private @Nullable Known known;

    private record Known(List<Long> roots, Map<Long, TableShape> shapes, Sources sources, String stamp) {}

    /** Where in the catalog some shapes come from. */
    private record Sources(List<Long> relations, List<String> schemas) {
        static Sources of(Map<Long, TableShape> shapes) {
            List<TableShape.Part> parts = shapes.values().stream()
                    .flatMap(shape -> shape.parts().stream())
                    .toList();
            return new Sources(
                    parts.stream()
                            .flatMap(TableShape.Part::relations)
                            .distinct()
                            .sorted()
                            .toList(),
                    parts.stream().map(TableShape.Part::schema).distinct().toList());
        }

        String stamp(Connection snapshot) throws SQLException {
            return Sql.one(
                    snapshot,
                    STAMP,
                    row -> row.getString(1),
                    relations.toArray(Long[]::new),
                    schemas.toArray(String[]::new));
        }
    }

    CurrentShapes(Server server, Watch watch) {
        this.server = server;
        this.watch = watch;
    }

    Watch watch() {
        return watch;
    }

    /** The shapes of those of these tables that exist, by oid. The connection must keep one snapshot. */
    Map<Long, TableShape> read(Connection snapshot, List<Long> roots) throws SQLException {
        if (known == null
                || !known.roots().equals(roots)
                || !known.stamp().equals(known.sources().stamp(snapshot))) {
            Map<Long, TableShape> shapes = TableShape.read(snapshot, server, watch, roots);
            Sources sources = Sources.of(shapes);
            known = new Known(roots, shapes, sources, sources.stamp(snapshot));
        }
        return known.shapes();
    }
}
