package io.rowcast.core.type;

/**
 * Text without NUL characters.
 *
 * @param maxLength in characters, or 0 if there is no limit
 * @param padded whether it is CHAR(n), whose trailing spaces are padding and no part of the decoded value
 */
public record TextType(int maxLength, boolean padded) implements ColumnType {
    public static final TextType UNLIMITED = new TextType(0, false);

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
        if (text.indexOf('\0') >= 0) {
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
        if (source instanceof TextType other && !padded && !other.padded) {
            return maxLength == 0 || (other.maxLength != 0 && other.maxLength <= maxLength);
        }
        return equals(source);
    }
}
