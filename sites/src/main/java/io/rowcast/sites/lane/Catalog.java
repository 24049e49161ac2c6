package io.rowcast.sites.lane;

import io.rowcast.core.Hashing;
import io.rowcast.core.Table;
import io.rowcast.database.Json;
import io.rowcast.database.NamedType;
import io.rowcast.store.TableJson;
import java.util.List;
import java.util.Map;

/**
 * A lane's tables as they travel. A frame names a table by its place in the list.
 *
 * @param schema the source's own schema
 * @param database the source's name
 */
public record Catalog(
        String schema,
        String database,
        List<Entry> tables,
        List<NamedType.Enumeration> enums,
        List<NamedType.Domain> domains) {
    /** One table. Its stamp stays the same while it only grows, and all its changes are sent */
    public record Entry(String definition, String stamp) {}

    public static Catalog of(String schema, String database, Map<Table, String> stamped, List<NamedType> types) {
        return new Catalog(
                schema,
                database,
                stamped.entrySet().stream()
                        .map(entry -> new Entry(TableJson.write(entry.getKey()), entry.getValue()))
                        .toList(),
                only(NamedType.Enumeration.class, types),
                only(NamedType.Domain.class, types));
    }

    private static <T> List<T> only(Class<T> kind, List<NamedType> types) {
        return types.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    String digest() {
        return Hashing.digest(Json.write(this));
    }
}
