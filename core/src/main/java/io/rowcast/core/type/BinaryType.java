package io.rowcast.core.type;

import java.util.HexFormat;

/** Bytes, written as {@code \x} and their hex digits. */
public record BinaryType() implements ColumnType {
    @Override
    public Object decode(String text) {
        return HexFormat.of().parseHex(text, 2, text.length());
    }

    @Override
    public String encode(Object value) {
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        throw InvalidValueException.notA("binary data", value);
    }
}
