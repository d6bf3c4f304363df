package dev.twinkafka.internal.schema.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Supplies a registry's {@code Authorization} header. */
interface Credentials {

    @Nullable
    String authorization(Endpoint endpoint);

    /** Reports that the registry answered 401, and returns whether the next header may be another. */
    default boolean refused() {
        return false;
    }

    static String basic(String userInfo) {
        return "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
    }
}
