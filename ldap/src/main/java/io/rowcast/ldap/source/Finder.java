package io.rowcast.ldap.source;

import com.unboundid.ldap.sdk.DN;
import io.rowcast.ldap.DirectorySchema;
import io.rowcast.ldap.DirectorySettings;
import io.rowcast.ldap.Entries;
import java.util.List;
import java.util.Set;

/** Where entries are found: a server or a file. It is safe for several threads. */
sealed interface Finder extends AutoCloseable permits ServerFinder, FileFinder {
    DirectorySettings settings();

    DirectorySchema schema();

    /** Whether it is a server, which changes as it is read, and finds a few entries faster than all. */
    boolean isLive();

    /** Where an item's entries lie. Fails as wrongly set up if it cannot tell. */
    DN base(SearchSettings item);

    /** Fails as wrongly set up unless the items' bases exist. A file need not hold them. */
    default void requireBases(List<SearchSettings> items) {}

    /** Which object classes, besides the {@code known}, and which attributes these entries are seen to have. */
    Seen survey(List<Piece> pieces, Set<String> known);

    /** For a server, {@code attributes} are only those that no class tells of. */
    record Seen(Set<String> classes, Set<String> attributes) {}

    Session open();

    /** One thread's searches, of which several may be open. */
    interface Session extends AutoCloseable {
        Entries search(List<Piece> pieces, List<String> attributes);

        /** Those of these entries that exist and that the pieces find. */
        Entries read(List<Piece> pieces, Set<DN> names, List<String> attributes);

        @Override
        default void close() {}
    }

    @Override
    default void close() {}
}
