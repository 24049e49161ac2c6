package io.rowcast.core.type;

import java.util.Locale;

/** True or false, written {@code t} and {@code f}. */
public record BooleanType() implements ColumnType {
    @Override
    public Object decode(String text) {
        return text.equals("t");
    }

    @Override
    public String encode(Object value) {
        String text = value instanceof Number
                ? Values.number(value).stripTrailingZeros().toString()
                : Values.text(value);
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "1" -> "t";
            case "false", "f", "0" -> "f";
            default -> throw InvalidValueException.notA("true, false, 1 or 0", value);
        };
    }
}
