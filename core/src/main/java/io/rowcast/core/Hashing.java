package io.rowcast.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;

/** Short stand-ins for longer values. Many are stored, so none may change. */
public final class Hashing {
    private Hashing() {}

    /** Tells texts apart where nobody gains by making two collide. It is fit for a file's name. */
    public static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }

    /** The beginning of {@link #digest}, for telling whether one thing has changed. */
    public static String brief(String text) {
        return digest(text).substring(0, 8);
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException inEveryJvm) {
            throw new IllegalStateException(inEveryJvm);
        }
    }
}
