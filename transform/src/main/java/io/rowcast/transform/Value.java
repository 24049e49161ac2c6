package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.script.Script;
import org.jspecify.annotations.Nullable;

/** A rule whose names have been found in the source table. */
sealed interface Value {
    /** Whether the source row alone decides it. */
    default boolean isRepeatable() {
        return true;
    }

    default boolean readsRow() {
        return true;
    }

    record Copied(Column column, int position) implements Value {}

    record Old(Column column, int position) implements Value {
        @Override
        public boolean isRepeatable() {
            return false;
        }
    }

    record Fixed(@Nullable Object value) implements Value {
        @Override
        public boolean readsRow() {
            return false;
        }
    }

    record Named(Variable variable) implements Value {
        @Override
        public boolean isRepeatable() {
            return variable.isRepeatable();
        }

        @Override
        public boolean readsRow() {
            return false;
        }
    }

    record Scripted(Script script) implements Value {
        @Override
        public boolean readsRow() {
            return script.readsColumns();
        }
    }
}
