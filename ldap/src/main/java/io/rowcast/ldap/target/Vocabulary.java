package io.rowcast.ldap.target;

import static java.util.stream.Collectors.toSet;

import com.unboundid.asn1.ASN1OctetString;
import com.unboundid.ldap.matchingrules.MatchingRule;
import com.unboundid.ldap.matchingrules.TelephoneNumberMatchingRule;
import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.RDN;
import com.unboundid.ldap.sdk.schema.AttributeTypeDefinition;
import com.unboundid.ldap.sdk.schema.ObjectClassDefinition;
import io.rowcast.core.type.TextType;
import io.rowcast.ldap.AttributeColumn;
import io.rowcast.ldap.DirectorySchema;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a writer must know of a schema: which values and names are equal, and what classes ask for. */
record Vocabulary(DirectorySchema schema) {
    static final String OBJECT_CLASS = "objectClass";
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\\\|(20))");

    /** For text that is known to be one. */
    static DN dn(String text) {
        try {
            return new DN(keepingSpaces(text));
        } catch (LDAPException invalid) {
            throw new IllegalArgumentException("not a DN", invalid);
        }
    }

    /** The SDK drops a value's last spaces if they are escaped by number, as OpenLDAP gives them. */
    private static String keepingSpaces(String dn) {
        return dn.contains("\\20")
                ? ESCAPE.matcher(dn).replaceAll(found -> found.group(1) == null ? "$0" : "\\\\ ")
                : dn;
    }

    String id(String attribute) {
        return schema.identity(attribute);
    }

    Set<String> ids(List<String> attributes) {
        return attributes.stream().map(this::id).collect(toSet());
    }

    /** The name to write an attribute under. */
    String description(String attribute) {
        return schema.transferName(attribute);
    }

    boolean hasEquality(String attribute) {
        return schema.type(attribute)
                .filter(known -> known.getEqualityMatchingRule(schema.definitions()) != null)
                .isPresent();
    }

    /** Active Directory's schema names no rules, although it has them. */
    private boolean equatesValues(String attribute) {
        return hasEquality(attribute) || !hasEquality(OBJECT_CLASS);
    }

    Syntax syntax(String attribute) {
        return schema.kind(attribute) == AttributeColumn.Kind.BINARY
                ? Syntax.BINARY
                : Syntax.of(schema.type(attribute)
                        .map(known -> known.getBaseSyntaxOID(schema.definitions()))
                        .orElse(""));
    }

    /** {@code rebasing} is applied to values that are DNs. */
    AttributeType type(String attribute, boolean lists, UnaryOperator<String> rebasing) {
        Syntax syntax = syntax(attribute);
        boolean single = schema.isSingleValued(attribute);
        if (syntax == Syntax.NAME) {
            return new AttributeType(syntax, single, lists, true, this::normalized, this::normalized, rebasing);
        }
        UnaryOperator<String> equality =
                syntax.nearest() instanceof TextType ? equality(attribute) : UnaryOperator.identity();
        return new AttributeType(
                syntax, single, lists, equatesValues(attribute), equality, null, UnaryOperator.identity());
    }

    /** Of text that goes into a value of this attribute in a DN. */
    AttributeType namePart(String attribute, boolean lists) {
        return new AttributeType(Syntax.TEXT, true, lists, true, equality(attribute), null, UnaryOperator.identity());
    }

    private UnaryOperator<String> equality(String attribute) {
        MatchingRule rule =
                MatchingRule.selectEqualityMatchingRule(id(attribute).split(";", 2)[0], schema.definitions());
        if (rule instanceof TelephoneNumberMatchingRule) {
            // The SDK keeps only the digits, and a server drops only spaces and hyphens.
            return value -> value.replace(" ", "").replace("-", "").toLowerCase(Locale.ROOT);
        }
        return value -> {
            try {
                return rule.normalize(new ASN1OctetString(value)).stringValue();
            } catch (LDAPException forTheServerToRefuse) {
                return value;
            }
        };
    }

    private String normalized(String dn) {
        return schema.dn(dn).map(DN::toNormalizedString).orElse(dn);
    }

    /** The same for DNs that the directory equates. */
    String normalized(DN dn) {
        return normalized(dn.toString());
    }

    Optional<String> value(RDN rdn, String attribute) {
        String[] names = rdn.getAttributeNames();
        String id = id(attribute);
        return IntStream.range(0, names.length)
                .filter(at -> id(names[at]).equals(id))
                .mapToObj(at -> rdn.getAttributeValues()[at])
                .findFirst();
    }

    boolean knowsClass(String name) {
        return schema.objectClass(name).isPresent();
    }

    /** These classes and all that they extend, in lower case. */
    Set<String> lineage(List<String> classes) {
        return Stream.concat(
                        Stream.concat(classes.stream(), Stream.of("top")),
                        classes.stream()
                                .flatMap(name -> schema.objectClass(name).stream())
                                .flatMap(each -> each.getSuperiorClasses(schema.definitions(), true).stream())
                                .map(ObjectClassDefinition::getNameOrOID))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(toSet());
    }

    /** The attributes that a writer must give. Those of {@code top} are the server's business. */
    List<String> required(List<String> classes) {
        return writable(classes.stream()
                .flatMap(name -> schema.required(name).stream())
                .filter(name -> !name.equalsIgnoreCase(OBJECT_CLASS)
                        && !schema.required("top").contains(name)));
    }

    List<String> allowed(List<String> classes) {
        return lineage(classes).contains("extensibleobject")
                ? everyAttribute()
                : writable(classes.stream().flatMap(name -> schema.allowed(name).stream()));
    }

    List<String> everyAttribute() {
        return writable(
                schema.definitions().getUserAttributeTypes().stream().map(AttributeTypeDefinition::getNameOrOID));
    }

    private List<String> writable(Stream<String> attributes) {
        return attributes
                .filter(name -> schema.type(name)
                        .filter(AttributeTypeDefinition::isNoUserModification)
                        .isEmpty())
                .distinct()
                .sorted()
                .toList();
    }
}
