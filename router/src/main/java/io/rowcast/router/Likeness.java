package io.rowcast.router;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.TextEquality;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Which texts a foreign key takes for its parent's, by that column's collation. It equates no more than the collation
 * does, since two parents that were taken for one would share their children.
 *
 * @param name is another whenever the folding is, since the shadow holds folded texts
 * @param folding gives the same for texts that are alike
 */
record Likeness(String name, TextEquality folding) {
    static final Likeness EXACT = new Likeness("", text -> text);

    private static final Pattern PADDED =
            Pattern.compile(".*char.* collate (?!.*(nopad|0900))[a-z\\d]+_\\w+|.* collate rtrim");

    static Likeness of(TableName table, Column parent, Queries source) {
        String declared = parent.declared().toLowerCase(Locale.ROOT);
        return source.equality(table, parent)
                .map(equality -> new Likeness(declared.replaceFirst(".* collate ", "") + equality.version(), equality))
                .orElseGet(() -> declared.endsWith(" collate nocase")
                        ? new Likeness("caseless", Names::smallAscii)
                        : PADDED.matcher(declared).matches() ? new Likeness("padded", Likeness::unpadded) : EXACT);
    }

    private static String unpadded(String text) {
        int length = text.length();
        while (length > 0 && text.charAt(length - 1) == ' ') {
            length--;
        }
        return text.substring(0, length);
    }
}
