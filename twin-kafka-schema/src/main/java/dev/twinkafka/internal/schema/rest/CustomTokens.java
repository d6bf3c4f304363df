package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.schema.RegistryUnavailableException;
import java.lang.reflect.Method;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import org.apache.kafka.common.Configurable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;

/** Tokens from a class on the application's class path, shaped like Confluent's {@code BearerAuthCredentialProvider}. */
final class CustomTokens implements Credentials {

    static final String PROVIDER = "bearer.auth.custom.provider.class";

    private static final String MANAGED_IDENTITY =
            "io.confluent.kafka.schemaregistry.client.security.bearerauth.oauth.UamiCredentialProvider";

    private final Object provider;

    private final Method getBearerToken;

    private CustomTokens(String className, RegistryKeys keys, ClassLoader loader) throws ReflectiveOperationException {
        Class<?> type = ClassUtils.forName(className, loader);
        this.getBearerToken = type.getMethod("getBearerToken", URL.class);
        this.provider = type.getConstructor().newInstance();
        if (provider instanceof Configurable configurable) {
            configurable.configure(keys.all());
        }
    }

    static CustomTokens ofApplication(RegistryKeys keys, ClassLoader loader) {
        try {
            return new CustomTokens(keys.required(PROVIDER, "CUSTOM"), keys, loader);
        } catch (ReflectiveOperationException | LinkageError ex) {
            throw keys.invalid(
                    PROVIDER,
                    "it cannot be used (" + ex + ")",
                    "Name a public class with a no-argument constructor and getBearerToken(URL).");
        }
    }

    /** Azure's user-assigned managed identity, through Confluent's provider. */
    static CustomTokens ofManagedIdentity(RegistryKeys keys, ClassLoader loader) {
        try {
            return new CustomTokens(MANAGED_IDENTITY, keys, loader);
        } catch (ReflectiveOperationException | LinkageError ex) {
            throw keys.invalid(
                    CredentialSources.BEARER,
                    "Confluent's provider for it cannot be used (" + ex + ")",
                    "Add a version of io.confluent:kafka-schema-registry-client that has it to the application.");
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
