package io.rowcast.script;

import io.rowcast.core.type.ColumnType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a script can call, as {@code trim(name)} or as {@code name.trim()}. */
final class Functions {
    static final int ANY = Integer.MAX_VALUE;
    static final Functions ALL = new Functions();

    private final Map<String, Definition> definitions = new TreeMap<>();

    private record Definition(int fewest, int most, Function<List<Term>, Term> compiler) {}

    /** The work of a function, on arguments of which none is NULL. */
    @FunctionalInterface
    interface Body {
        @Nullable
        Object on(Arguments arguments);
    }

    /** The values that a function is called with. */
    record Arguments(List<Object> values) {
        boolean has(int at) {
            return at < values.size();
        }

        Object get(int at) {
            return values.get(at);
        }

        String text(int at) {
            return Operands.text(get(at));
        }

        BigDecimal number(int at) {
            return Operands.number(get(at));
        }

        int count(int at) {
            return Operands.count(get(at));
        }
    }

    private Functions() {
        TextFunctions.addTo(this);
        Patterns.addTo(this);
        NumberFunctions.addTo(this);
        DateFunctions.addTo(this);
        define("coalesce ifnull nvl", 1, ANY, Operators::coalesce);
        define(
                "nullif",
                2,
                2,
                terms -> new Term(terms.get(0).type(), images -> {
                    Object value = terms.get(0).on(images);
                    Object other = terms.get(1).on(images);
                    return value != null && other != null && Operands.compare(value, other) == 0 ? null : value;
                }));
        define("min least", 2, ANY, terms -> extreme(terms, Operands::compare));
        define("max greatest", 2, ANY, terms -> extreme(terms, (one, other) -> Operands.compare(other, one)));
        define(
                "drop",
                0,
                0,
                terms -> new Term(null, images -> {
                    throw new Dropped();
                }));
    }

    Set<String> names() {
        return definitions.keySet();
    }

    Term call(String name, List<Term> arguments) {
        Definition definition = definitions.get(name);
        if (definition == null || arguments.size() < definition.fewest() || arguments.size() > definition.most()) {
            throw new ScriptException(
                    "calls " + name + " with the wrong number of arguments", "see docs/transforms.md");
        }
        return definition.compiler().apply(arguments);
    }

    /** Defines a function under each of some names, which spaces separate. */
    void define(String names, int fewest, int most, Function<List<Term>, Term> compiler) {
        Stream.of(names.split(" ")).forEach(name -> definitions.put(name, new Definition(fewest, most, compiler)));
    }

    /** Defines a function that gives NULL if any argument is NULL. */
    void define(String names, int fewest, int most, ColumnType type, Body body) {
        define(names, fewest, most, terms -> strict(type, terms, body));
    }

    static Term strict(@Nullable ColumnType type, List<Term> terms, Body body) {
        return new Term(type, images -> {
            List<Object> values = present(terms, images);
            return values.size() < terms.size() ? null : body.on(new Arguments(values));
        });
    }

    /** The values of those terms that are not NULL. */
    static List<Object> present(List<Term> terms, Script.Images images) {
        List<Object> values = new ArrayList<>(terms.size());
        for (Term term : terms) {
            Object value = term.on(images);
            if (value != null) {
                values.add(value);
            }
        }
        return values;
    }

    private static Term extreme(List<Term> terms, Comparator<Object> order) {
        return new Term(
                CommonType.of(Term.types(terms)),
                images -> present(terms, images).stream().min(order).orElse(null));
    }
}
