package io.rowcast.core;

/** One pipe from one source link to one target link. */
public record StreamId(String pipe, String source, String target) {
    @Override
    public String toString() {
        return pipe + " (" + source + " -> " + target + ")";
    }
}
