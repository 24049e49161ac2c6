package io.rowcast.database;

import java.util.List;
import java.util.Set;

/** A type that a database's owner has defined. Names and SQL are as that database's engine prints them. */
public sealed interface NamedType {
    String name();

    /** Empty if the name has none. */
    String schema();

    /** An enum, with its labels in order. */
    record Enumeration(String name, String schema, List<String> labels) implements NamedType {}

    /** A domain, with the conditions on its {@code VALUE}. */
    record Domain(String name, String schema, String base, List<String> checks) implements NamedType {}

    /**
     * What a target must do to have some types.
     *
     * @param created the names of those that the statements create
     */
    record Needs(Set<String> created, List<String> statements) {
        public static final Needs NONE = new Needs(Set.of(), List.of());
    }
}
