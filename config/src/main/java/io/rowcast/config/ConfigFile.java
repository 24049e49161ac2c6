package io.rowcast.config;

import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A configuration file as it was typed, with no variable filled in. */
public final class ConfigFile {
    public static final int LARGEST = 2_000_000;

    private final Yaml root;
    private final Findings findings;

    private ConfigFile(Yaml root, Findings findings) {
        this.root = root;
        this.findings = findings;
    }

    /** Fails only if there is no tree to be had; other problems are told when it is read. */
    public static ConfigFile open(Path file) {
        String text = text(file);
        Findings findings = new Findings(String.valueOf(file.getFileName()), text);
        Yaml root = parse(text, findings);
        if (root instanceof Yaml.Empty) {
            throw findings.fatal(1, "the file holds no settings", "remove it and run `rowcast init` to write one");
        }
        return new ConfigFile(root, findings);
    }

    /**
     * Hands the top of the file to {@code reader}, and returns its result if nothing was wrong.
     *
     * @throws RowcastException with every problem of the file, in the order of their lines
     */
    public <T> T read(Map<String, String> environment, Function<Setting, T> reader) {
        Findings found = findings.copy();
        Yaml filled = new Environment(environment).expand(root, found);
        T settings = reader.apply(new Setting("the file", root.line(), filled, found));
        found.throwIfAny();
        return settings;
    }

    public Yaml root() {
        return root;
    }

    public ConfigFile with(Yaml otherRoot) {
        return new ConfigFile(otherRoot, findings);
    }

    /** Parses the YAML of one value, all of which then counts as standing on this line. Messages call it {@code label}. */
    public static Yaml value(String text, String label, int line) {
        Findings findings = new Findings(label, text);
        Yaml value = parse(text, findings);
        findings.throwIfAny();
        return moved(value, line);
    }

    private static Yaml moved(Yaml value, int line) {
        if (value instanceof Yaml.Scalar scalar) {
            return new Yaml.Scalar(line, scalar.text(), scalar.plain());
        } else if (value instanceof Yaml.Sequence list) {
            return new Yaml.Sequence(
                    line, list.items().stream().map(item -> moved(item, line)).toList());
        }
        Map<String, Yaml.Entry> entries = new LinkedHashMap<>();
        value.values().forEach((key, child) -> entries.put(key, new Yaml.Entry(line, moved(child, line))));
        return value instanceof Yaml.Dictionary ? new Yaml.Dictionary(line, entries) : new Yaml.Empty(line);
    }

    private static String text(Path file) {
        if (!Files.isRegularFile(file)) {
            throw RowcastException.setup(
                    "there is no configuration file at " + file,
                    "run `rowcast init --from URL --to URL` to write one, or name yours with -c FILE");
        }
        try {
            if (Files.size(file) > LARGEST) {
                throw RowcastException.setup(
                        file + " is larger than " + LARGEST + " bytes, the limit for a configuration",
                        "check that it is the right file, and select tables with patterns");
            }
            return Files.readString(file);
        } catch (CharacterCodingException notUtf8) {
            throw RowcastException.setup(file + " is not UTF-8 text", "save it as UTF-8");
        } catch (IOException failure) {
            throw RowcastException.setup(file + " cannot be read (" + failure + ")", "check its permissions");
        }
    }

    private static Yaml parse(String text, Findings findings) {
        try (EventParser parser = EventParser.of(text)) {
            try {
                return new TreeReader(parser, findings).document();
            } catch (IOException failure) {
                throw SyntaxErrors.explain(failure, text, parser.line(), findings);
            }
        } catch (IOException impossibleForAString) {
            throw new UncheckedIOException(impossibleForAString);
        }
    }
}
