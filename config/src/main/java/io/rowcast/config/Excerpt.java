package io.rowcast.config;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowcast.core.Hashing;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A map of a file that can be read again elsewhere. Its environment variables are filled in, so it may hold secrets. */
public final class Excerpt {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final String file;
    private final Yaml tree;

    private record Text(String file, Yaml tree) {}

    Excerpt(String file, Yaml tree) {
        this.file = file;
        this.tree = tree;
    }

    /** Reads what {@link #text} gave. Messages name its file as {@code owner}'s. */
    public static Excerpt parse(String text, String owner) {
        try {
            Text read = MAPPER.readValue(text, Text.class);
            return new Excerpt(owner + "'s " + read.file(), read.tree());
        } catch (JsonProcessingException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Yaml tree() {
        return tree;
    }

    public String text() {
        return MAPPER.valueToTree(new Text(file, tree)).toString();
    }

    /** With these values at one of its keys; with none, without that key. */
    public Excerpt with(String key, List<String> values) {
        if (!(tree instanceof Yaml.Dictionary map)) {
            return this;
        }
        Map<String, Yaml.Entry> entries = new LinkedHashMap<>(map.entries());
        entries.computeIfPresent(key, (unused, old) -> {
            List<Yaml> items = values.stream()
                    .<Yaml>map(value -> new Yaml.Scalar(old.line(), value, false))
                    .toList();
            return items.isEmpty()
                    ? null
                    : new Yaml.Entry(
                            old.line(), items.size() == 1 ? items.get(0) : new Yaml.Sequence(old.line(), items));
        });
        return new Excerpt(file, new Yaml.Dictionary(map.line(), entries));
    }

    /** Changes when a value does, and not when lines move. */
    public String digest() {
        JsonNode values = MAPPER.valueToTree(tree);
        dropLines(values);
        return Hashing.digest(values.toString());
    }

    private static void dropLines(JsonNode node) {
        if (node instanceof ObjectNode object && object.path("line").isInt()) {
            object.remove("line");
        }
        node.forEach(Excerpt::dropLines);
    }

    /** As {@link ConfigFile#read}. */
    public <T> T read(Function<Setting, T> reader) {
        Findings findings = new Findings(file, "");
        T settings = reader.apply(new Setting("the pipe", tree.line(), tree, findings));
        findings.throwIfAny();
        return settings;
    }
}
