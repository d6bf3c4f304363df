package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.withoutBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.twinkafka.test.LocalRegistry;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;

/** A registry that asks for a certificate. One key serves both ends, since making one takes a process. */
class MutualTlsTests {

    private static final String PASSWORD = "s3cret-store";

    private static Path file;

    private static KeyStore store;

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.builder()
            .mutualTls(SslBundle.of(SslStoreBundle.of(store, PASSWORD, store), SslBundleKey.of(PASSWORD))
                    .createSslContext())
            .start();

    @BeforeAll
    static void makeKey(@TempDir Path folder) throws Exception {
        file = folder.resolve("key.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-alias",
                                "key",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                file.toString(),
                                "-storepass",
                                PASSWORD)
                        .start()
                        .waitFor())
                .isZero();
        store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    @Test
    void takesAKeyStore() throws Exception {
        assertThat(client(
                                registry.url(),
                                "ssl.truststore.type",
                                "PEM",
                                "ssl.truststore.certificates",
                                certificate(),
                                "ssl.keystore.location",
                                file.toString(),
                                "ssl.keystore.password",
                                PASSWORD)
                        .subjects())
                .isEmpty();
    }

    @Test
    void takesAPemKey() throws Exception {
        String key =
                pem("PRIVATE KEY", store.getKey("key", PASSWORD.toCharArray()).getEncoded());

        assertThat(client(
                                registry.url(),
                                "ssl.truststore.type",
                                "PEM",
                                "ssl.truststore.certificates",
                                certificate(),
                                "ssl.keystore.type",
                                "PEM",
                                "ssl.keystore.key",
                                key,
                                "ssl.keystore.certificate.chain",
                                certificate())
                        .subjects())
                .isEmpty();
    }

    @Test
    void takesABundle() {
        withoutBrokers()
                .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class))
                .withPropertyValues("schema.registry.url=" + registry.url(), "schema.registry.ssl.bundle=own")
                .withPropertyValues(Stream.of("keystore", "truststore")
                        .map(kind -> "spring.ssl.bundle.jks.own." + kind)
                        .flatMap(key -> Stream.of(key + ".location=" + file.toUri(), key + ".password=" + PASSWORD))
                        .toArray(String[]::new))
                .run(context -> assertThat(
                                context.getBean(SchemaRegistryClient.class).subjects())
                        .isEmpty());
    }

    @Test
    void withNoKeyItIsAnOutageThatNamesTheSetting() throws Exception {
        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(
                        client(
                                registry.url(),
                                "ssl.truststore.type",
                                "PEM",
                                "ssl.truststore.certificates",
                                certificate())::subjects)
                .withMessageContaining("schema.registry.ssl.keystore");
        assertThat(registry.requests()).isEmpty();
    }

    private static String certificate() throws Exception {
        return pem("CERTIFICATE", store.getCertificate("key").getEncoded());
    }

    private static String pem(String kind, byte[] bytes) {
        return "-----BEGIN " + kind + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + kind
                + "-----";
    }
}
