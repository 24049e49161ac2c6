package io.rowcast.ldap;

import com.unboundid.ldap.sdk.Attribute;
import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The entries of an LDIF file. The SDK's reader would not do: it opens the URLs that a file names, drops values that
 * differ only in letter case, and has no limit on a line.
 */
public final class LdifEntries implements Entries {
    /** The lines with which a change begins. */
    private static final Pattern CHANGE = Pattern.compile("(?i)changetype|control");

    private final LdifLines lines;

    /** Fails as wrongly set up if the file is missing. */
    public LdifEntries(Path file) {
        lines = new LdifLines(file);
    }

    @Override
    public @Nullable Entry next() {
        for (String line = lines.next(); line != null; line = lines.next()) {
            if (line.isEmpty()) {
                continue;
            }
            LdifLines.Pair pair = lines.pair(line);
            switch (pair.name().toLowerCase(Locale.ROOT)) {
                case "dn" -> {
                    return entry(lines.text(pair.value()));
                }
                // What ldapsearch prints around the entries.
                case "version", "search", "control", "pagedresults" -> {}
                case "result" -> {
                    if (!lines.text(pair.value()).startsWith("0")) {
                        throw lines.wrong("says that the search which wrote the file failed", "export it again, whole");
                    }
                }
                default ->
                    throw lines.wrong(
                            "begins an entry, and is no `dn:` line", "remove the empty line above it, or add the DN");
            }
        }
        return null;
    }

    private Entry entry(String dn) {
        lines.requireEnded();
        if (!DN.isValidDN(dn)) {
            throw lines.wrong("holds no valid DN", "correct it, with a backslash before each comma in a value");
        }
        Map<String, Set<ByteBuffer>> attributes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        long size = 0;
        for (String line = lines.next(); line != null && !line.isEmpty(); line = lines.next()) {
            lines.requireEnded();
            LdifLines.Pair pair = lines.pair(line);
            size += line.length();
            if (size > LdifLines.MOST_BYTES) {
                throw lines.wrong("makes its entry larger than 64 MB", "leave that entry out of the file");
            } else if (pair.name().equalsIgnoreCase("dn")) {
                throw lines.wrong("is a second `dn:` line in one entry", "put an empty line between entries");
            } else if (RangedValues.RANGE.matcher(pair.name()).find()) {
                throw lines.wrong("holds only a range of an attribute's values", "read the directory itself");
            } else if (!attributes.isEmpty() || !CHANGE.matcher(pair.name()).matches()) {
                attributes
                        .computeIfAbsent(pair.name(), unused -> new LinkedHashSet<>())
                        .add(ByteBuffer.wrap(pair.value()));
            } else if (!lines.text(pair.value()).strip().equalsIgnoreCase("add")) {
                throw lines.wrong("begins a change, and not an entry", "give a complete export");
            }
        }
        if (attributes.isEmpty()) {
            throw lines.wrong("ends an entry that has no attributes", "see that the file is whole");
        }
        return new Entry(
                dn,
                attributes.entrySet().stream()
                        .map(each -> new Attribute(
                                each.getKey(),
                                each.getValue().stream().map(ByteBuffer::array).toArray(byte[][]::new)))
                        .toList());
    }

    @Override
    public void close() {
        lines.close();
    }
}
