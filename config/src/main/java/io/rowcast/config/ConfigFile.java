package io.rowcast.config;

import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/** Reads a configuration file. */
public final class ConfigFile {
    static final int LARGEST = 2_000_000;

    private ConfigFile() {}

    /**
     * Hands the top of the file to {@code reader}, and returns its result if nothing was wrong.
     *
     * @throws RowcastException with every problem of the file, in the order of their lines
     */
    public static <T> T read(Path file, Map<String, String> environment, Function<Setting, T> reader) {
        String text = text(file);
        Findings findings = new Findings(String.valueOf(file.getFileName()), text);
        Yaml root = parse(text, new Environment(environment), findings);
        if (root instanceof Yaml.Empty) {
            throw findings.fatal(1, "the file holds no settings", "remove it and run `rowcast init` to write one");
        }
        T settings = reader.apply(new Setting("the file", root.line(), root, findings));
        findings.throwIfAny();
        return settings;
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

    private static Yaml parse(String text, Environment environment, Findings findings) {
        try (EventParser parser = EventParser.of(text)) {
            try {
                return new TreeReader(parser, environment, findings).document();
            } catch (IOException failure) {
                throw SyntaxErrors.explain(failure, text, parser.line(), findings);
            }
        } catch (IOException impossibleForAString) {
            throw new UncheckedIOException(impossibleForAString);
        }
    }
}
