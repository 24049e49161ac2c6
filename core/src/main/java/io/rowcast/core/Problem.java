package io.rowcast.core;

/**
 * Something wrong, told to a person. Row values other than the key never appear in one.
 *
 * @param what names the thing and what was found, without a closing full stop
 * @param fix an instruction, without a closing full stop
 */
public record Problem(String what, String fix) {
    @Override
    public String toString() {
        return what + ". Fix: " + fix + ".";
    }
}
