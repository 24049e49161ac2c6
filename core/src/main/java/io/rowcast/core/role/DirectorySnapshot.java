package io.rowcast.core.role;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a directory. Each table has the column {@link #DN}, and a selection by it finds a DN in any spelling.
 */
public interface DirectorySnapshot extends Snapshot {
    String DN = "dn";

    /** That of a directory's tables. */
    String ENGINE = "ldap";

    /** What a column is declared as if a copy of the other columns leaves it out. */
    String ONLY_BY_NAME = "withheld attribute";

    /** Names of attributes that hold a password or a private key, with any options. */
    Pattern SECRET = Pattern.compile(
            "(?i)[^;]*(password|passwd|pwd|secret|credentials|p(rivate|rincipal)key|krb.*key|nthash|pkcs12)(history|info)?(;.*)?");

    /**
     * Some of a directory's entries.
     *
     * @param baseDns the subtrees; none for all
     */
    record Search(
            List<String> baseDns,
            @Nullable String ldapFilter,
            @Nullable String scimFilter) {}

    /** Whether it shows no single moment, so that a scan may miss an entry that moves meanwhile. */
    boolean isLive();

    /** A view of the entries that the search finds too. It needs no closing. Fails as wrong usage if the search is not valid. */
    Snapshot within(Search search);
}
