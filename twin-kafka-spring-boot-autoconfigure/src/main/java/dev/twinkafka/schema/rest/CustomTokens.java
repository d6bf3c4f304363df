package dev.twinkafka.schema.rest;

import dev.twinkafka.schema.RegistryUnavailableException;
import java.lang.reflect.Method;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import org.apache.kafka.common.Configurable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;

/** Tokens from the application's own class, shaped like Confluent's {@code BearerAuthCredentialProvider}. */
final class CustomTokens implements Credentials {

    static final String PROVIDER = "bearer.auth.custom.provider.class";

    private final Object provider;

    private final Method getBearerToken;

    CustomTokens(RegistryKeys keys, ClassLoader loader) {
        try {
            Class<?> type = ClassUtils.forName(keys.required(PROVIDER, "CUSTOM"), loader);
            this.getBearerToken = type.getMethod("getBearerToken", URL.class);
            this.provider = type.getConstructor().newInstance();
        } catch (ReflectiveOperationException | LinkageError ex) {
            throw keys.invalid(
                    PROVIDER,
                    "it cannot be used (" + ex + ")",
                    "Name a public class with a no-argument constructor and getBearerToken(URL).");
        }
        if (provider instanceof Configurable configurable) {
            configurable.configure(keys.all());
        }
    }

    @Override
    public String authorization(Endpoint endpoint) {
        String problem;
        try {
            if (getBearerToken.invoke(provider, URI.create(endpoint.base()).toURL()) instanceof String token
                    && Http.isHeaderValue(token)) {
                return "Bearer " + token;
            }
            problem = "returned no usable token";
        } catch (ReflectiveOperationException | MalformedURLException ex) {
            problem = "threw "
                    + NestedExceptionUtils.getMostSpecificCause(ex).getClass().getName();
        }
        throw new RegistryUnavailableException(provider.getClass().getName() + " " + problem + ".", null);
    }
}
