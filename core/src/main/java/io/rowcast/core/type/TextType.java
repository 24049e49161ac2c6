package io.rowcast.core.type;

/**
 * Text.
 *
 * @param maxLength in characters, or 0 if there is no limit
 * @param padded whether it is CHAR(n), whose trailing spaces are padding and no part of the decoded value
 * @param holdsNul whether it may hold NUL characters
 */
public record TextType(int maxLength, boolean padded, boolean holdsNul) implements ColumnType {
    public static final TextType UNLIMITED = new TextType(0, false);

    public TextType(int maxLength, boolean padded) {
        this(maxLength, padded, false);
    }

    @Override
    public Object decode(String text) {
        int end = text.length();
        while (padded && end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    @Override
    public String encode(Object value) {
        String text = Values.text(value);
        if (!holdsNul && text.indexOf('\0') >= 0) {
            throw new InvalidValueException("text that holds a NUL character");
        }
        if (maxLength == 0) {
            return text;
        }
        int length = text.codePointCount(0, text.length());
        if (length > maxLength) {
            throw new InvalidValueException("text of " + length + " characters, where " + maxLength + " fit");
        }
        return padded ? text + " ".repeat(maxLength - length) : text;
    }

    @Override
    public boolean takesUnchanged(ColumnType source) {
        if (source instanceof TextType other && !padded && !other.padded && (holdsNul || !other.holdsNul)) {
            return maxLength == 0 || (other.maxLength != 0 && other.maxLength <= maxLength);
        }
        return equals(source);
    }
}
