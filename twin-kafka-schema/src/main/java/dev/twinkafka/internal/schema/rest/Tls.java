package dev.twinkafka.internal.schema.rest;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.NestedExceptionUtils;

/** A registry's trust and key stores, from Kafka's {@code ssl.*} keys or a Spring Boot SSL bundle. */
final class Tls {

    static final String HOST_CHECK = "ssl.endpoint.identification.algorithm";

    static final String BUNDLE = "ssl.bundle";

    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

    private Tls() {}

    /** Returns null where the JVM's defaults apply. */
    static @Nullable SSLContext context(RegistryKeys keys, @Nullable SslBundles bundles) {
        if (keys.all().containsKey(HOST_CHECK)
                && !keys.get(HOST_CHECK).orElse("").equalsIgnoreCase("https")) {
            LOG.warn("{} is ignored: twin-kafka always verifies a registry's host name", keys.fullName(HOST_CHECK));
        }
        Optional<String> bundle = keys.get(BUNDLE);
        if (bundle.isPresent()) {
            if (bundles == null || !bundles.getBundleNames().contains(bundle.get())) {
                throw keys.invalid(BUNDLE, "there is no such bundle", "Define it under spring.ssl.bundle.");
            }
            return bundles.getBundle(bundle.get()).createSslContext();
        }
        Map<String, String> settings = new HashMap<>();
        keys.under("ssl.")
                .keySet()
                .forEach(name -> keys.get("ssl." + name).ifPresent(value -> settings.put("ssl." + name, value)));
        if (settings.isEmpty()) {
            return null;
        }
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(new ConfigDef().withClientSslSupport().parse(settings));
            return factory.sslContext();
        } catch (KafkaException ex) {
            Throwable root = NestedExceptionUtils.getMostSpecificCause(ex);
            throw keys.invalidSecret(
                    "ssl.*",
                    "cannot be used: " + ex.getMessage() + (root == ex ? "" : " (" + root + ")"),
                    "Check each store's location, type and password.");
        }
    }
}
