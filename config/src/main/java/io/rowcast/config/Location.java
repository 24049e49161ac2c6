package io.rowcast.config;

import io.rowcast.core.Problem;

/** A line of a configuration file, counted from 1. */
public record Location(String file, int line) {
    public Problem problem(String what, String fix) {
        return new Problem(this + ": " + what, fix);
    }

    @Override
    public String toString() {
        return file + ":" + line;
    }
}
