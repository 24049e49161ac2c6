package io.rowcast.core.type;

/**
 * A type whose values Rowcast carries as the text that their engine prints, and that the target checks itself: JSON,
 * UUIDs, arrays, intervals, enums and the like.
 *
 * @param name the type in its engine's words, with any length or precision
 */
public record OpaqueType(String name) implements ColumnType {
    @Override
    public Object decode(String text) {
        return text;
    }

    @Override
    public String encode(Object value) {
        return TextType.UNLIMITED.encode(value);
    }

    @Override
    public String convert(ColumnType source, String text) {
        // The target would round to its own precision without a word, as in numeric(6,2)[] or interval(0).
        if (!equals(source) && name.matches("(numeric|time|interval).*\\(.*|interval .*")) {
            throw new InvalidValueException("a value of another type, which " + name + " might round");
        }
        return ColumnType.super.convert(source, text);
    }
}
