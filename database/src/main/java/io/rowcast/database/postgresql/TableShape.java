package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the catalog says about a captured table and its partitions: the mark that each drain compares. Row text is
 * positional and some DDL changes rows without firing a trigger, so changes mean nothing without it.
 *
 * @param parts the table first, then its partitions
 */
record TableShape(List<Part> parts) {
    static final String COLUMNS_CHANGED = "its columns were changed";
    static final String VALUES_CHANGED = "ALTER TYPE changed the values of one of its columns";

    private static final long FIRST_USER_OID = 16_384;

    /**
     * Plain SQL rather than the catalog's functions, which would look past the transaction's snapshot. {@link CurrentShapes} must
     * watch whatever it reads.
     */
    private static final String QUERY = """
            WITH RECURSIVE tree (root, id) AS (
                SELECT root, root FROM unnest(?::oid[]) root
                UNION ALL
                SELECT root, inhrelid FROM tree JOIN pg_inherits ON inhparent = id
                JOIN pg_class ON pg_class.oid = inhrelid AND relispartition)
            SELECT root, id, nspname, relname, relkind = 'p' AS partitioned, relispartition, relfilenode, names,
                   concat(relnatts, relpersistence, types) AS layout, versions,
                   EXISTS (SELECT FROM pg_index WHERE indrelid = id AND NOT indimmediate) AS deferrable,
                   %s,
                   ARRAY(WITH RECURSIVE used (type) AS (
                             SELECT unnest(own_types)
                             UNION
                             SELECT inside FROM used, LATERAL (
                                 SELECT refobjid FROM pg_depend
                                 WHERE classid = 'pg_type'::regclass AND objid = type AND refclassid = classid
                                 UNION ALL
                                 SELECT atttypid FROM pg_type t JOIN pg_attribute ON attrelid = typrelid
                                 WHERE t.oid = type AND attnum > 0) parts (inside))
                         SELECT concat(oid, ':', xmin) FROM pg_enum WHERE enumtypid = ANY (ARRAY(TABLE used))
                         UNION ALL
                         SELECT string_agg(concat(typrelid, ':', atttypid), ' ' ORDER BY attnum)
                         FROM pg_type t LEFT JOIN pg_attribute ON attrelid = typrelid AND attnum > 0
                         WHERE t.oid = ANY (ARRAY(TABLE used)) AND typrelid <> 0 GROUP BY typrelid
                         ORDER BY 1) AS type_parts
            FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace, CAST(? AS text) prefix,
            LATERAL (SELECT coalesce(array_agg(attname::text ORDER BY attnum), '{}') AS names,
                            string_agg(concat(' ', attnum, ':', atttypid, ':', atttypmod), '' ORDER BY attnum) AS types,
                            concat(string_agg(coalesce((SELECT 'd' || oid FROM pg_attrdef WHERE adrelid = id AND adnum = attnum),
                                                       xmin::text), ' ' ORDER BY attnum)) AS versions,
                            array_agg(atttypid) FILTER (WHERE id = root AND atttypid >= 16384) AS own_types
                     FROM pg_attribute WHERE attrelid = id AND attnum > 0 AND NOT attisdropped) columns
            ORDER BY root, id <> root, id""";

    /**
     * One table or partition.
     *
     * @param file changes when the rows are rewritten, also by VACUUM FULL and TRUNCATE
     * @param versions changes when a column is altered in any way, also by SET DEFAULT. A column with a default is
     *     known by that default, which ALTER TYPE makes anew, since any rewrite touches a column that was added with one
     * @param deferrable whether two rows may share a unique key for a while
     * @param watch changes when a trigger is dropped or disabled, or the table unpublished, for however short a time
     * @param typeParts the enum labels and composite layouts within the table's types; empty for its partitions
     */
    record Part(
            long oid,
            String schema,
            String name,
            boolean partitioned,
            boolean partition,
            long file,
            List<String> columns,
            String layout,
            String versions,
            boolean deferrable,
            String watch,
            String truncateTrigger,
            List<String> typeParts) {

        String sql() {
            return Sql.quote(schema) + "." + Sql.quote(name);
        }

        /** Its oid, and those of the composite types within it. An enum label's comes along, and finds no relation. */
        Stream<Long> relations() {
            return Stream.concat(Stream.of(oid), typeParts.stream().map(part -> Long.valueOf(part.split(":", 2)[0])));
        }

        /** Each column's number, type and modifier. */
        private List<String> types() {
            return Stream.of(layout.split(" ", -1)).skip(1).toList();
        }

        /** Whether the earlier columns are still the first, and no other has come and gone. */
        private boolean extendsColumnsOf(Part earlier) {
            int added = columns.size() - earlier.columns.size();
            String before = earlier.layout.split(" ", 2)[0];
            int persistence = before.length() - 1;
            return added >= 0
                    && columns.subList(0, earlier.columns.size()).equals(earlier.columns)
                    && layout.startsWith((Integer.parseInt(before.substring(0, persistence)) + added)
                            + before.substring(persistence));
        }

        /** The positions of the earlier columns that have another type now. */
        List<Integer> retypedSince(Part earlier) {
            List<String> before = earlier.types();
            List<String> after = types();
            return IntStream.range(0, before.size())
                    .filter(i -> !before.get(i).equals(after.get(i)))
                    .boxed()
                    .toList();
        }

        /** Whether a column is still the same one, and has one of PostgreSQL's own types both then and now. */
        boolean keepsBuiltInType(Part earlier, int position) {
            String[] before = earlier.types().get(position).split(":", -1);
            String[] after = types().get(position).split(":", -1);
            return before[0].equals(after[0])
                    && Math.max(Long.parseLong(before[1]), Long.parseLong(after[1])) < FIRST_USER_OID;
        }

        private Optional<String> breakSince(Part earlier, Watch kind) {
            if (!extendsColumnsOf(earlier)) {
                return Optional.of(COLUMNS_CHANGED);
            } else if (!Set.copyOf(typeParts).containsAll(earlier.typeParts)) {
                return Optional.of(VALUES_CHANGED);
            } else if (!kind.lasted(earlier.watch, watch)
                    || (!earlier.truncateTrigger.isEmpty() && !truncateTrigger.equals(earlier.truncateTrigger))) {
                return Optional.of(kind.loss());
            }
            return partition == earlier.partition
                    ? Optional.empty()
                    : Optional.of("it was attached or detached as a partition");
        }
    }

    static TableShape parse(String mark) {
        return Json.read(mark, TableShape.class);
    }

    static TableShape read(Connection connection, Server server, Watch watch, TableName table) throws SQLException {
        long oid = Sql.one(connection, "SELECT ?::regclass::oid", row -> row.getLong(1), server.sql(table));
        return requireNonNull(read(connection, server, watch, List.of(oid)).get(oid));
    }

    /** The shapes of those of these tables that exist, by oid. */
    static Map<Long, TableShape> read(Connection connection, Server server, Watch watch, List<Long> tables)
            throws SQLException {
        String prefix = CaptureObjects.triggerPrefix(server);
        Map<Long, TableShape> shapes = new HashMap<>();
        for (Map.Entry<Long, Part> found : Sql.list(
                connection,
                QUERY.formatted(watch.columns()),
                row -> Map.entry(row.getLong("root"), part(row)),
                tables.toArray(Long[]::new),
                prefix)) {
            shapes.computeIfAbsent(found.getKey(), root -> new TableShape(new ArrayList<>()))
                    .parts()
                    .add(found.getValue());
        }
        return shapes;
    }

    private static Part part(ResultSet row) throws SQLException {
        return new Part(
                row.getLong("id"),
                row.getString("nspname"),
                row.getString("relname"),
                row.getBoolean("partitioned"),
                row.getBoolean("relispartition"),
                row.getLong("relfilenode"),
                Server.strings(row, "names"),
                row.getString("layout"),
                row.getString("versions"),
                row.getBoolean("deferrable"),
                row.getString("watch"),
                row.getString("truncate_trigger"),
                Server.strings(row, "type_parts"));
    }

    Part root() {
        return parts.get(0);
    }

    List<Long> oids() {
        return parts.stream().map(Part::oid).toList();
    }

    /** Its oids, and those of the partitions that it has gained. */
    List<Long> oidsThenAndNow(Connection connection, Server server) throws SQLException {
        List<Long> oids = new ArrayList<>(oids());
        read(connection, server, Watch.TRIGGERS, List.of(root().oid()))
                .values()
                .forEach(now -> oids.addAll(now.oids()));
        return oids;
    }

    TableShape without(List<Part> others) {
        return new TableShape(
                parts.stream().filter(part -> !others.contains(part)).toList());
    }

    /** The parts that hold rows. */
    List<Part> leaves() {
        return parts.stream().filter(part -> !part.partitioned()).toList();
    }

    /** Why the changes recorded since the earlier shape can no longer be trusted, types aside, if they cannot. */
    Optional<String> breakSince(TableShape earlier, Watch watch) {
        if (!root().sql().equals(earlier.root().sql())) {
            return Optional.of("it was renamed");
        }
        Map<Long, Part> now = parts.stream().collect(Collectors.toMap(Part::oid, part -> part));
        for (Part before : earlier.parts) {
            Part after = now.get(before.oid());
            Optional<String> reason = after == null
                    ? Optional.of("its partition " + before.name() + " was detached or dropped")
                    : after.breakSince(before, watch);
            if (reason.isPresent()) {
                return reason;
            }
        }
        return Optional.empty();
    }

    /** The parts that ALTER TABLE may have rewritten. SET DEFAULT followed by VACUUM FULL looks the same here. */
    List<Part> maybeRewrittenSince(TableShape earlier) {
        Map<Long, Part> before = earlier.parts.stream().collect(Collectors.toMap(Part::oid, part -> part));
        return parts.stream()
                .filter(part -> {
                    Part old = before.getOrDefault(part.oid(), part);
                    return part.file != old.file && !(part.versions + " ").startsWith(old.versions + " ");
                })
                .toList();
    }

    /** The partitions that hold rows and that the earlier shape lacked. */
    List<Part> leavesAddedSince(TableShape earlier) {
        Set<Long> known = Set.copyOf(earlier.oids());
        return leaves().stream().filter(part -> !known.contains(part.oid())).toList();
    }
}
