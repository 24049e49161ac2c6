package io.rowcast.core;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index other than the primary key.
 *
 * @param columns empty when the index is partial or covers an expression
 * @param definition what follows the table's name in CREATE INDEX, in the SQL of the table's engine, where
 *     {@code columns} does not say it all
 */
public record Index(
        String name,
        boolean unique,
        List<String> columns,
        @Nullable String definition) {}
