package io.rowcast.feed.folder;

import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Type;
import io.rowcast.core.Names;
import java.util.List;
import java.util.regex.Pattern;

/**
 * An item of {@code tables} whose rows come in feed files.
 *
 * @param file a file name, in which {@code *} stands for any text and {@code ?} for one character
 */
public record FeedTable(String name, String file, List<String> key, Location location) {
    private static final Input<String> FILE = Input.of(
                    "file",
                    Type.NAME,
                    "From a folder, which needs it: the name of the table's files, in any letter case, with `*` for any text and `?` for one character. Of several patterns that match, the longest has the file.")
            .in(Input.Part.FROM);

    public static final List<Input<?>> KEYS = List.of(FILE);

    public static FeedTable read(String name, List<String> key, Section table, Location location) {
        Setting file = table.required(FILE);
        if (file.name().contains("/")) {
            file.refuse("`file` names a folder too", "give the folder in the link's `url`, and here the name alone");
        }
        table.required("key");
        return new FeedTable(name, file.name(), key, location);
    }

    /** Whether the two cannot both be read from one folder. */
    public boolean clashesWith(FeedTable other) {
        boolean sameFiles = file.equalsIgnoreCase(other.file);
        return name.equals(other.name) ? !sameFiles || !key.equals(other.key) : sameFiles;
    }

    /** Whether one's pattern takes in the other's. */
    public boolean overlaps(FeedTable other) {
        return pattern().matcher(other.file).matches()
                || other.pattern().matcher(file).matches();
    }

    /** The key, as a header spells it. */
    List<String> keyAmong(List<String> header) {
        return key.stream()
                .flatMap(typed -> Names.find(typed.strip(), header, column -> column).stream())
                .toList();
    }

    Pattern pattern() {
        return Pattern.compile(
                Pattern.quote(file).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"),
                Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
    }

    /** Of several patterns that match a file, the one that spells out most of its name has it. */
    int exactness() {
        return file.replace("*", "").length();
    }
}
