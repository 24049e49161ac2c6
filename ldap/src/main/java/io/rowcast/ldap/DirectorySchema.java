package io.rowcast.ldap;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.unboundid.ldap.sdk.Attribute;
import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.schema.AttributeTypeDefinition;
import com.unboundid.ldap.sdk.schema.ObjectClassDefinition;
import com.unboundid.ldap.sdk.schema.Schema;
import io.rowcast.core.role.DirectorySnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a directory knows of attributes and object classes. Names may be aliases, in any letter case, with options.
 *
 * @param complete whether it is the server's own, so that what it lacks does not exist
 */
public record DirectorySchema(Schema definitions, boolean complete) {
    private static final String SYNTAX = "1.3.6.1.4.1.1466.115.121.1.";
    /** Binary, certificates with their lists and pairs, and supported algorithms. */
    private static final Set<String> ENCODED = syntaxes(5, 8, 9, 10, 49);
    /** Audio, fax, JPEG and octet strings. */
    private static final Set<String> BYTES = syntaxes(4, 23, 28, 40);

    private static final String LARGE_INTEGER = "1.2.840.113556.1.4.906";
    private static final String SECURITY_DESCRIPTOR = "1.2.840.113556.1.4.907";
    /** Those of RFC 4519 and RFC 4524, which the SDK's standard schema lacks. */
    private static final Map<String, String> ALIASES = Map.of(
            "surname",
            "sn",
            "commonname",
            "cn",
            "gn",
            "givenName",
            "userid",
            "uid",
            "rfc822mailbox",
            "mail",
            "organizationname",
            "o",
            "organizationalunitname",
            "ou",
            "localityname",
            "l",
            "countryname",
            "c",
            "domaincomponent",
            "dc");
    /** Kept by servers that do not list them in their schema, or met in their exports. */
    private static final Pattern UNLISTED_OPERATIONAL = Pattern.compile(
            "(?i)entryCSN|contextCSN|hasSubordinates|memberOf|nsUniqueId|pwd(Changed|AccountLocked|Failure|GraceUse)Time|ds-.*");

    /** Active Directory lists these as a user's own, but computes them, and only in a search for one entry. */
    private static final Pattern COMPUTED = Pattern.compile("(?i)(msds-)?tokenGroup.*");
    /** Active Directory's, for its exports. */
    private static final Pattern UNLISTED_BYTES =
            Pattern.compile("(?i)objectGUID|objectSid|sIDHistory|thumbnailPhoto|logonHours");

    /** Those of accounts and groups, in the order of their numbers in RFC 2307. */
    private static final List<String> POSIX = List.of(
            "uidNumber",
            "gidNumber",
            "gecos",
            "homeDirectory",
            "loginShell",
            "shadowLastChange",
            "shadowMin",
            "shadowMax",
            "shadowWarning",
            "shadowInactive",
            "shadowExpire",
            "shadowFlag",
            "memberUid");

    private static Set<String> syntaxes(int... numbers) {
        return IntStream.of(numbers).mapToObj(number -> SYNTAX + number).collect(toSet());
    }

    /** That of the RFCs, for LDIF files and for servers that show none. */
    public static DirectorySchema standard() {
        try {
            Entry posix = new Entry("cn=schema");
            posix.addAttribute(
                    "attributeTypes",
                    IntStream.range(0, POSIX.size())
                            .mapToObj(at -> posixType(at, POSIX.get(at)))
                            .toList());
            return new DirectorySchema(
                    Schema.mergeSchemas(Schema.getDefaultStandardSchema(), new Schema(posix)), false);
        } catch (LDAPException damagedLibrary) {
            throw new IllegalStateException(damagedLibrary);
        }
    }

    private static String posixType(int number, String name) {
        String rules = switch (name) {
            case "gecos" -> "caseIgnoreIA5Match SUBSTR caseIgnoreIA5SubstringsMatch SYNTAX " + SYNTAX + 15;
            case "homeDirectory", "loginShell", "memberUid" ->
                "caseExactIA5Match SUBSTR caseExactIA5SubstringsMatch SYNTAX " + SYNTAX + 15;
            default -> "integerMatch ORDERING integerOrderingMatch SYNTAX " + SYNTAX + 27;
        };
        return "( 1.3.6.1.1.1.1." + number + " NAME '" + name + "' EQUALITY " + rules
                + (name.equals("memberUid") ? " )" : " SINGLE-VALUE )");
    }

    public Optional<AttributeTypeDefinition> type(String attribute) {
        String base = Attribute.getBaseName(attribute);
        return Optional.ofNullable(definitions.getAttributeType(base))
                .or(() -> Optional.ofNullable(complete ? null : ALIASES.get(base.toLowerCase(Locale.ROOT)))
                        .map(definitions::getAttributeType));
    }

    public boolean knows(String attribute) {
        return type(attribute).isPresent()
                || UNLISTED_OPERATIONAL.matcher(attribute).matches();
    }

    public List<String> attributeNames() {
        return definitions.getAttributeTypes().stream()
                .flatMap(type -> Stream.of(type.getNames()))
                .toList();
    }

    /** The same for every spelling of one attribute. {@code cn;lang-de} is another than {@code cn}. */
    public String identity(String attribute) {
        String base =
                type(attribute).map(AttributeTypeDefinition::getNameOrOID).orElse(Attribute.getBaseName(attribute));
        if (attribute.indexOf(';') < 0) {
            return base.toLowerCase(Locale.ROOT);
        }
        return Attribute.getOptions(attribute).stream()
                .map(option -> ";" + option.toLowerCase(Locale.ROOT))
                .filter(option -> !option.equals(";binary"))
                .sorted()
                .collect(joining("", base.toLowerCase(Locale.ROOT), ""));
    }

    /** An entry's values by the {@link #identity} of their attribute. */
    public Map<String, List<byte[]>> values(Entry entry) {
        Map<String, List<byte[]>> values = new HashMap<>();
        for (Attribute attribute : entry.getAttributes()) {
            values.computeIfAbsent(identity(attribute.getName()), unused -> new ArrayList<>())
                    .addAll(Arrays.asList(attribute.getValueByteArrays()));
        }
        return values;
    }

    /** The name under which the attribute is asked for and written: certificates need {@code ;binary}. */
    public String transferName(String attribute) {
        String syntax = syntax(attribute);
        return ENCODED.contains(syntax) && !syntax.equals(SYNTAX + 5) && !Attribute.hasOption(attribute, "binary")
                ? attribute + ";binary"
                : attribute;
    }

    private String syntax(String attribute) {
        return type(attribute).map(type -> type.getBaseSyntaxOID(definitions)).orElse("");
    }

    /** How a value of the attribute is written, as a noun phrase, if this one is not. Only some syntaxes are judged. */
    public Optional<String> formMissed(String attribute, String value) {
        return Optional.ofNullable(
                switch (syntax(attribute)) {
                    case SYNTAX + 7 -> value.matches("TRUE|FALSE") ? null : "TRUE or FALSE";
                    case SYNTAX + 12 -> DN.isValidDN(value) ? null : "a whole DN";
                    case SYNTAX + 24 -> GeneralizedTime.isValid(value) ? null : "a time such as 20250131120000Z";
                    case SYNTAX + 27 ->
                        value.matches("0|-?[1-9][0-9]*") ? null : "a whole number with no zero before it";
                    default -> null;
                });
    }

    public boolean isSingleValued(String attribute) {
        return type(attribute).filter(AttributeTypeDefinition::isSingleValued).isPresent();
    }

    /** Whether the server keeps it, and not its users. */
    public boolean isOperational(String attribute) {
        return COMPUTED.matcher(attribute).matches()
                || type(attribute)
                        .map(AttributeTypeDefinition::isOperational)
                        .orElse(UNLISTED_OPERATIONAL.matcher(attribute).matches());
    }

    /** Whether its name says that it holds a password or a private key. */
    public boolean isSecret(String attribute) {
        return DirectorySnapshot.SECRET.matcher(identity(attribute)).matches();
    }

    /** Only a single value can be a number, a truth value or a time. A {@code userPassword} is text in practice. */
    public AttributeColumn.Kind kind(String attribute) {
        String syntax = syntax(attribute);
        if (ENCODED.contains(syntax)
                || (BYTES.contains(syntax) && !identity(attribute).equals("userpassword"))
                || syntax.equals(SECURITY_DESCRIPTOR)
                || Attribute.hasOption(attribute, "binary")
                || UNLISTED_BYTES.matcher(attribute).matches()) {
            return AttributeColumn.Kind.BINARY;
        }
        return switch (isSingleValued(attribute) ? syntax : "") {
            case SYNTAX + 7 -> AttributeColumn.Kind.BOOLEAN;
            case SYNTAX + 24 -> AttributeColumn.Kind.TIME;
            case SYNTAX + 27, LARGE_INTEGER -> AttributeColumn.Kind.INTEGER;
            default -> AttributeColumn.Kind.TEXT;
        };
    }

    /** The attribute as a column of the name given. */
    public AttributeColumn column(String attribute, AttributeColumn.Form form) {
        return new AttributeColumn(attribute, identity(attribute), kind(attribute), form);
    }

    public Optional<ObjectClassDefinition> objectClass(String name) {
        return Optional.ofNullable(definitions.getObjectClass(name));
    }

    /** Those that a class and its superclasses require, by their first names. None for a class that is not known. */
    public List<String> required(String objectClass) {
        return names(objectClass(objectClass).stream()
                .flatMap(each -> each.getRequiredAttributes(definitions, true).stream()));
    }

    /** As {@link #required}, with those that they allow, and those of the class's content rule. */
    public List<String> allowed(String objectClass) {
        return names(objectClass(objectClass).stream()
                .flatMap(each -> Stream.of(
                                each.getRequiredAttributes(definitions, true).stream(),
                                each.getOptionalAttributes(definitions, true).stream(),
                                addedByRule(each))
                        .flatMap(types -> types)));
    }

    /** Active Directory tells of some attributes only there, such as a user's {@code sAMAccountName}. */
    private Stream<AttributeTypeDefinition> addedByRule(ObjectClassDefinition objectClass) {
        return Stream.ofNullable(definitions.getDITContentRule(objectClass.getOID()))
                .flatMap(rule ->
                        Stream.concat(Stream.of(rule.getRequiredAttributes()), Stream.of(rule.getOptionalAttributes())))
                .flatMap(name -> type(name).stream());
    }

    private static List<String> names(Stream<AttributeTypeDefinition> types) {
        return types.map(AttributeTypeDefinition::getNameOrOID).distinct().toList();
    }

    /** A DN that compares by this schema's rules; empty if the text is none. */
    public Optional<DN> dn(String text) {
        try {
            return Optional.of(new DN(text, definitions));
        } catch (LDAPException invalid) {
            return Optional.empty();
        }
    }
}
