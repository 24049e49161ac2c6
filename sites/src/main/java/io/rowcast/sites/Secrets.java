package io.rowcast.sites;

import io.rowcast.core.Hashing;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.SecureRandom;
import java.security.spec.NamedParameterSpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.KeyAgreement;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Random values, digests and derived keys. */
final class Secrets {
    static final int BYTES = 32;

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final byte CURVE_BASE = 9;

    private Secrets() {}

    static byte[] random() {
        byte[] bytes = new byte[BYTES];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static String randomId() {
        return HexFormat.of().formatHex(random(), 0, 16);
    }

    static byte[] digest(byte[] bytes) {
        return Hashing.sha256().digest(bytes);
    }

    static byte[] derive(byte[] key, byte[] purpose) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal(purpose);
        } catch (GeneralSecurityException inEveryJvm) {
            throw new IllegalStateException(inEveryJvm);
        }
    }

    /** The X25519 public key of any 32 random bytes. */
    static byte[] publicKey(byte[] privateKey) {
        return agree(privateKey, new byte[] {CURVE_BASE}).orElseThrow();
    }

    /** What only the holders of the two private keys can know; empty if the public key is not one. */
    static Optional<byte[]> agree(byte[] privateKey, byte[] publicKey) {
        // X25519 writes its numbers with the lowest byte first.
        byte[] number = new byte[publicKey.length];
        for (int i = 0; i < number.length; i++) {
            number[i] = publicKey[number.length - 1 - i];
        }
        try {
            KeyFactory keys = KeyFactory.getInstance("X25519");
            KeyAgreement agreement = KeyAgreement.getInstance("X25519");
            agreement.init(keys.generatePrivate(new XECPrivateKeySpec(NamedParameterSpec.X25519, privateKey)));
            agreement.doPhase(
                    keys.generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, new BigInteger(1, number))),
                    true);
            return Optional.of(agreement.generateSecret());
        } catch (GeneralSecurityException notAKey) {
            return Optional.empty();
        }
    }
}
