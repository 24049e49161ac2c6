package io.rowcast.router;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.stream.Stream;

/**
 * What a router stores of one table in its pipe, so that a change to the others casts no doubt on this one's parts.
 *
 * @param rule a digest of its rule, and of the captures of the tables that decide it; empty if it has no rule
 * @param slot the number of its rows in the shadow
 * @param joined the parts lack its changes up to this batch
 * @param exactSince its parts after this batch follow that rule, and one another
 */
record TableNote(long id, String rule, int slot, long joined, long exactSince) {
    /** The notes by their ids. They are stored as "/id:rule:slot:joined:exactSince" after a digest of all the rules. */
    static Map<Long, TableNote> read(String stored) {
        return Stream.of(stored.split("/", -1))
                .skip(1)
                .map(note -> note.split(":", -1))
                .map(note -> new TableNote(
                        Long.parseLong(note[0]),
                        note[1],
                        Integer.parseInt(note[2]),
                        Long.parseLong(note[3]),
                        Long.parseLong(note[4])))
                .collect(toMap(TableNote::id, note -> note));
    }

    static String write(String digest, Stream<TableNote> notes) {
        return notes.map(note ->
                        "/" + note.id + ":" + note.rule + ":" + note.slot + ":" + note.joined + ":" + note.exactSince)
                .collect(joining("", digest, ""));
    }

    TableNote since(long joinedAt, long exactAt) {
        return new TableNote(id, rule, slot, joinedAt, exactAt);
    }
}
