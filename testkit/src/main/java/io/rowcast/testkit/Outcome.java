package io.rowcast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;

/** What a finished command left behind. */
public record Outcome(int status, String out, String err) {
    public Outcome assertExit(int expected) {
        assertThat(status).as("exit status, after printing:%n%s%s", out, err).isEqualTo(expected);
        return this;
    }

    /** Asserts a failure that is explained on standard error, with a fix. */
    public Outcome assertFails(int expected, String... words) {
        assertExit(expected);
        assertThat(err).contains("Fix:");
        List.of(words).forEach(word -> assertThat(err).contains(word));
        return this;
    }

    /** Asserts that the input was refused with one message. */
    public Outcome assertRefused(String... words) {
        assertThat(assertFails(2, words).err).containsOnlyOnce("Fix:");
        return this;
    }

    public String printed() {
        return out + err;
    }

    /** Standard output, which must be exactly one JSON document. */
    public JsonNode json() {
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(out);
        } catch (IOException failure) {
            throw new AssertionError("not one JSON document:\n" + printed(), failure);
        }
    }
}
