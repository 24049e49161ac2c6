package io.rowcast.core;

/**
 * A table's name, spelled as in the database's catalog.
 *
 * @param schema empty for the link's own schema
 */
public record TableName(String schema, String name) {
    public static TableName of(String name) {
        return new TableName("", name);
    }

    @Override
    public String toString() {
        return schema.isEmpty() ? name : schema + "." + name;
    }
}
