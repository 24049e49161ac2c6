package io.rowcast.ldap.target;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.LDAPException;
import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Type;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.TableName;
import io.rowcast.database.TargetLink;
import io.rowcast.ldap.Directory;
import io.rowcast.ldap.DirectorySettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What an item of {@code into} says about the entries of a directory that it writes. */
public final class EntrySettings {
    private static final Type<DN> A_DN = Type.text("a DN", EntrySettings::dn);
    private static final Input<String> TEMPLATE = Input.of(
            "dn",
            Type.NAME,
            "To a directory, which needs it: the template of an entry's DN. Its base is what follows the last part with a placeholder.");
    private static final Input<List<String>> OBJECT_CLASSES = Input.of(
            "object_classes", Type.NAME.list(), "To a directory, which needs it: the classes that every entry gets.");
    private static final Input<DN> SOURCE_BASE =
            Input.of("source_base", A_DN, "To a directory: the part of a whole DN that the base of `dn` replaces.");
    private static final Input<DN> CREATE_FROM = Input.of(
                    "create_from", A_DN, "To a directory: the highest entry of the base that Rowcast may create.")
            .otherwise("the base must exist");

    public static final List<Input<?>> KEYS = List.of(TEMPLATE, OBJECT_CLASSES, SOURCE_BASE, CREATE_FROM);

    private static final String EXAMPLE = "write it as \"uid={uid},ou=people,dc=example,dc=org\"";
    private static final String STAND_IN = "cn={cn},dc=org";

    private final Item item;
    private final Shape shape;
    private final Optional<DN> createFrom;

    /**
     * What the item's other keys say.
     *
     * @param table the item's {@code table}, or else the name of its source table as it was typed
     * @param columns each name under {@code columns}, with the source column that it plainly copies or else the empty text
     * @param removed those of them that are not written
     */
    public record Item(
            String pipe,
            String table,
            Map<String, String> columns,
            Set<String> removed,
            boolean copiesOthers,
            boolean fromDirectory,
            Location location) {}

    private EntrySettings(Item item, Shape shape, Optional<DN> createFrom) {
        this.item = item;
        this.shape = shape;
        this.createFrom = createFrom;
    }

    /** Whether an item of {@code into} declares entries. */
    public static boolean isIn(Section item) {
        return item.optional(TEMPLATE).isPresent();
    }

    public static EntrySettings read(Item item, Section into) {
        Setting dn = into.required(TEMPLATE);
        DnTemplate template = template(dn, item);
        Optional<Setting> sourceBase = into.optional(SOURCE_BASE);
        if (template.path() != null && sourceBase.isEmpty()) {
            dn.refuse(
                    "`dn` begins with a whole DN, and nothing says which part of that to leave behind",
                    "set `source_base` to the DN that the source's entries lie under; or, for one value, " + EXAMPLE);
        } else if (template.path() == null) {
            sourceBase.ifPresent(stray -> stray.refuse(
                    "`source_base` is only for a `dn` that begins with a whole DN",
                    "remove it, or write `dn` as \"{dn},dc=example,dc=org\""));
        }
        Optional<DN> createFrom = into.optional(CREATE_FROM).map(setting -> {
            DN top = CREATE_FROM.read(setting);
            if (!top.isAncestorOf(template.base(), true)) {
                setting.refuse(
                        "`create_from` is not an end of `dn`", "give the highest parent that Rowcast may create");
            }
            return top;
        });
        List<String> classes =
                into.get(OBJECT_CLASSES).stream().map(String::strip).toList();
        return new EntrySettings(
                item, new Shape(template, classes, into.find(SOURCE_BASE).orElse(DN.NULL_DN)), createFrom);
    }

    private static DnTemplate template(Setting dn, Item item) {
        try {
            return DnTemplate.parse(dn.name(), placeholder -> columnFor(placeholder, item.columns()));
        } catch (IllegalArgumentException unfit) {
            dn.refuse("`dn` " + unfit.getMessage(), EXAMPLE);
            return DnTemplate.parse(STAND_IN, UnaryOperator.identity());
        }
    }

    /** The column of that name; or else one that copies the source column of that name; or else a new one. */
    private static String columnFor(String placeholder, Map<String, String> columns) {
        return Names.find(placeholder, columns.keySet(), name -> name)
                .or(() -> columns.keySet().stream()
                        .filter(name -> placeholder.equalsIgnoreCase(columns.get(name)))
                        .findFirst())
                .orElse(placeholder);
    }

    private static DN dn(Setting setting) {
        try {
            return new DN(setting.name().strip());
        } catch (LDAPException invalid) {
            setting.refuse("`" + setting.text() + "` is not a DN", "write it as dc=example,dc=org");
            return DN.NULL_DN;
        }
    }

    /** The source columns that must be copied for the sake of the DN alone. */
    public List<String> unlisted() {
        return shape.template().columns().stream()
                .filter(name -> !item.copiesOthers() && !item.columns().containsKey(name))
                .toList();
    }

    /** Connects to nothing yet. The entries are those of every pipe to the link, in file order. */
    public static TargetLink open(DirectorySettings directory, List<EntrySettings> entries, Path state) {
        if (directory instanceof DirectorySettings.Server server) {
            return new ServerLink(new Directory(server), entries, state);
        }
        return new LdifLink((DirectorySettings.File) directory, entries, state);
    }

    Item item() {
        return item;
    }

    Shape shape() {
        return shape;
    }

    Optional<DN> createFrom() {
        return createFrom;
    }

    TableName table() {
        return TableName.of(item.table());
    }

    Problem problem(String what, String fix) {
        return item.location().problem(what, fix);
    }
}
