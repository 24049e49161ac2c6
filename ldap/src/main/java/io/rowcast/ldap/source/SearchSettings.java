package io.rowcast.ldap.source;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPException;
import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Type;
import io.rowcast.core.RowcastException;
import io.rowcast.core.role.DirectorySnapshot;
import io.rowcast.database.SourceLink;
import io.rowcast.ldap.Directory;
import io.rowcast.ldap.DirectorySettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What an item of {@code tables} says about the entries of a directory that it stands for.
 *
 * @param baseDn empty for that of the link's URL
 * @param attributes empty for those of the object classes
 */
public record SearchSettings(
        String pipe,
        String name,
        Optional<String> baseDn,
        Scope scope,
        Filter filter,
        List<String> key,
        List<String> attributes,
        List<String> multiValued,
        List<String> binary,
        Uses uses,
        Location location) {
    private static final Type<List<String>> NAMES = new Type<>(Type.NAME.list().shape(), SearchSettings::names);
    private static final Input<String> BASE_DN = Input.of(
                    "base_dn", Type.text("a DN", SearchSettings::dn), "From a directory: where the search begins.")
            .otherwise("the URL's; for a file, all of it")
            .in(Input.Part.FROM);
    private static final Input<Filter> SEARCH = Input.of(
                    "search",
                    Type.text("an LDAP filter", SearchSettings::filter),
                    "From a directory: the entries to take. A filter that the server's schema cannot evaluate is refused.")
            .orElse("(objectClass=*)")
            .in(Input.Part.FROM);
    private static final Input<Scope> SCOPE = Input.of(
                    "scope", Type.choice(Scope.class), "From a directory: how far below its base the search looks.")
            .orElse("sub")
            .in(Input.Part.FROM);
    private static final Input<List<String>> ATTRIBUTES = Input.of(
                    "attributes", NAMES, "From a directory: the attributes that a table without `columns` has.")
            .otherwise("those of the entries' object classes")
            .in(Input.Part.FROM);
    private static final Input<List<String>> MULTI_VALUED = Input.of(
                    "multi_valued", NAMES, "From a directory: the attributes that are always lists.")
            .in(Input.Part.FROM);
    private static final Input<List<String>> BINARY = Input.of(
                    "binary",
                    NAMES,
                    "From a directory: the attributes to read as bytes, where the schema does not say so.")
            .in(Input.Part.FROM);

    public static final List<Input<?>> KEYS = List.of(BASE_DN, SEARCH, SCOPE, ATTRIBUTES, MULTI_VALUED, BINARY);

    /** How far below its base a search looks. */
    public enum Scope {
        BASE,
        ONE,
        SUB
    }

    /** {@code copied} and {@code masked} are as in {@link Uses}, and as they were typed. */
    public static SearchSettings read(
            String pipe,
            String name,
            List<String> key,
            Set<String> copied,
            Set<String> masked,
            Section table,
            Location location) {
        return new SearchSettings(
                pipe,
                name,
                table.find(BASE_DN),
                table.get(SCOPE),
                table.get(SEARCH),
                key.isEmpty() ? List.of(DirectorySnapshot.DN) : key,
                table.find(ATTRIBUTES).orElse(List.of()),
                table.find(MULTI_VALUED).orElse(List.of()),
                table.find(BINARY).orElse(List.of()),
                Uses.read(table, copied, masked),
                location);
    }

    private static String dn(Setting setting) {
        if (!DN.isValidDN(setting.name())) {
            setting.refuse("`base_dn` is not a DN", "write it in quotes, as in \"ou=people,dc=example,dc=org\"");
        }
        return setting.text();
    }

    private static Filter filter(Setting setting) {
        try {
            return Filter.create(setting.name().strip());
        } catch (LDAPException invalid) {
            setting.refuse("`search` " + Filters.whyInvalid(invalid), Filters.FIX);
            return Filters.ANY;
        }
    }

    private static List<String> names(Setting list) {
        List<Setting> items = list.list();
        items.stream()
                .filter(item -> !item.name().matches("[A-Za-z0-9][\\w.;-]*"))
                .forEach(item -> item.refuse(
                        "`" + item.text() + "` in " + list.label() + " is not an attribute's name",
                        "list each by name, as in [cn, mail]"));
        return items.stream().map(Setting::text).toList();
    }

    /** Connects to nothing yet. The searches are those of every pipe from the link, in file order, each name once. */
    public static SourceLink open(DirectorySettings directory, List<SearchSettings> searches, Path state) {
        return new DirectorySource(
                directory instanceof DirectorySettings.Server server
                        ? new ServerFinder(new Directory(server))
                        : new FileFinder((DirectorySettings.File) directory),
                searches,
                state);
    }

    /** Whether its columns are those of the entries' object classes. */
    boolean takesClasses() {
        return uses.all() && attributes.isEmpty();
    }

    RowcastException refusal(String what, String fix) {
        return RowcastException.setup(List.of(location.problem(what, fix)));
    }
}
