package io.rowcast.ldap.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.ForeignType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import io.rowcast.ldap.AttributeColumn;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column that is written to an attribute, or into a DN. Its text form is that of {@link ValueLists}, with
 * the values in order and no two that the directory equates.
 *
 * @param lists whether the source is a directory, whose one field may stand for several values
 * @param equates whether {@code equality} is known to be the directory's, so that a value may be left out for it
 * @param equality gives values that the directory equates the same form
 * @param respelling gives a value the form of whatever the directory may give back for it, or the empty text if the
 *     entry has it anyway; null if values come back as they went
 * @param rebasing what is done to each value on its way in
 */
record AttributeType(
        Syntax syntax,
        boolean single,
        boolean lists,
        boolean equates,
        UnaryOperator<String> equality,
        @Nullable UnaryOperator<String> respelling,
        UnaryOperator<String> rebasing)
        implements ForeignType {
    @Override
    public ColumnType meant() {
        return syntax.nearest();
    }

    @Override
    public boolean keepsText() {
        return respelling == null && meant() instanceof TextType;
    }

    @Override
    public Object decode(String text) {
        List<String> values = ValueLists.read(text);
        if (values.size() != 1) {
            throw new InvalidValueException("an attribute that has not just one value");
        }
        return syntax == Syntax.BINARY ? syntax.bytes(values.get(0)) : values.get(0);
    }

    @Override
    public String encode(Object value) {
        if (lists && value instanceof String text) {
            return encodeAll(listed(AttributeColumn.Kind.TEXT, text).stream()
                    .map(bytes -> new String(bytes, UTF_8))
                    .toList());
        } else if (lists && value instanceof byte[]) {
            return encodeAll(listed(AttributeColumn.Kind.BINARY, Syntax.BINARY.encode(value)));
        }
        return encodeAll(List.of(value));
    }

    private static List<byte[]> listed(AttributeColumn.Kind kind, String field) {
        return new AttributeColumn("", "", kind, AttributeColumn.Form.AUTO).values(field);
    }

    @Override
    public String convert(ColumnType source, String text) {
        Object value = source.decode(text);
        if (source instanceof OpaqueType opaque && value instanceof String list) {
            if (opaque.name().endsWith("[]")) {
                return encodeElements(
                        ValueLists.ofPostgresArray(list), opaque.name().equals("bytea[]"));
            } else if (opaque.name().equals("json") || opaque.name().equals("jsonb")) {
                return encodeElements(ValueLists.ofJson(list), true);
            }
        }
        return encode(value);
    }

    /** Binary data can stand in an array only as its text form. */
    private String encodeElements(List<?> elements, boolean mayBeBinary) {
        return encodeAll(elements.stream()
                .map(element -> mayBeBinary
                                && syntax == Syntax.BINARY
                                && element instanceof String text
                                && text.matches("\\\\x(\\p{XDigit}{2})*+")
                        ? syntax.bytes(text)
                        : element)
                .toList());
    }

    private String encodeAll(List<?> given) {
        List<String> values = given.stream()
                .filter(value -> !value.equals("") && !(value instanceof byte[] bytes && bytes.length == 0))
                .map(syntax::encode)
                .map(rebasing)
                .sorted()
                .toList();
        if (values.size() > 1) {
            Set<String> seen = new HashSet<>();
            values = values.stream()
                    .filter(value -> seen.add(equates ? equality.apply(value) : value))
                    .toList();
        }
        if (single && values.size() > 1) {
            throw new InvalidValueException(values.size() + " values, where one fits");
        }
        return ValueLists.write(values);
    }

    @Override
    public @Nullable String spelling(String text) {
        String spelled = respelling == null
                ? text
                : ValueLists.write(ValueLists.read(text).stream()
                        .map(respelling)
                        .filter(value -> !value.isEmpty())
                        .distinct()
                        .sorted()
                        .toList());
        return spelled.isEmpty() ? null : spelled;
    }

    /** As {@link #spelling}, for one value. */
    String spelled(String value) {
        return respelling == null ? value : respelling.apply(value);
    }

    /** For a column that only a DN holds, which has room for one value. */
    AttributeType inName(boolean respelled) {
        return new AttributeType(syntax, true, lists, equates, equality, respelled ? equality : respelling, rebasing);
    }
}
