package dev.twinkafka.cluster;

import dev.twinkafka.internal.config.TokenEndpoints;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Clusters that want a login, started once for all the tests that need them. */
final class SecuredClusters {

    static final String PASSWORD = "pa$$;word=1";

    static final String SCRAM_PASSWORD = "scram-secret";

    private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearer";

    private static SecuredClusters shared;

    final Path folder = Files.createTempDirectory("twin-kafka-keys-");

    final Identity broker = Identity.create(folder, "broker");

    final Identity client = Identity.create(folder, "client");

    final TokenServer tokens = new TokenServer();

    /** PLAIN for {@code reader} and OAUTHBEARER without TLS, with ACLs, and without the KIP-848 protocol. */
    final LocalCluster plain;

    /** SCRAM for {@code writer} over TLS, with ACLs. */
    final LocalCluster scram;

    private SecuredClusters() throws Exception {
        String allowed = System.getProperty(TokenEndpoints.ALLOW_LIST, "");
        System.setProperty(TokenEndpoints.ALLOW_LIST, tokens.url("/keys") + (allowed.isEmpty() ? "" : "," + allowed));
        String oauth = "listener.name.client.oauthbearer.";
        plain = withAcls()
                .securityProtocol("SASL_PLAINTEXT")
                .plainUser("reader", PASSWORD)
                .feature("group.version", 0)
                .property("sasl.enabled.mechanisms", "PLAIN,OAUTHBEARER")
                .property(
                        oauth + "sasl.jaas.config",
                        OAUTH + "LoginModule required unsecuredLoginStringClaim_sub=\"broker\";")
                .property(oauth + "sasl.server.callback.handler.class", OAUTH + "ValidatorCallbackHandler")
                // A session ends with its token. A broker refuses a client that logs in again within a second.
                .property(oauth + "connections.max.reauth.ms", "60000")
                .property("sasl.oauthbearer.jwks.endpoint.url", tokens.url("/keys"))
                .property("sasl.oauthbearer.expected.audience", TokenServer.AUDIENCE)
                .property("sasl.oauthbearer.expected.issuer", tokens.url(""))
                .property("sasl.oauthbearer.clock.skew.seconds", "0")
                .start();
        scram = withCertificate(withAcls())
                .securityProtocol("SASL_SSL")
                .scramUser("writer", SCRAM_PASSWORD)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    static synchronized SecuredClusters shared() {
        try {
            shared = shared != null ? shared : new SecuredClusters();
            return shared;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    LocalCluster.Builder withCertificate(LocalCluster.Builder builder) {
        return builder.property("ssl.keystore.location", broker.keyStore().toString())
                .property("ssl.keystore.password", Identity.PASSWORD)
                .property("ssl.keystore.type", "PKCS12");
    }

    /** A client file for the first cluster, as a cloud console would write it. */
    String plainLogin(String... more) {
        return file(
                more,
                "bootstrap.servers=" + plain.bootstrapServers(),
                "security.protocol=SASL_PLAINTEXT",
                "sasl.mechanisms=PLAIN",
                "sasl.username=reader",
                "sasl.password=" + PASSWORD);
    }

    String tokenLogin(String secret, String... more) {
        return file(
                more,
                "bootstrap.servers=" + plain.bootstrapServers(),
                "security.protocol=SASL_PLAINTEXT",
                "sasl.mechanism=OAUTHBEARER",
                "sasl.oauthbearer.token.endpoint.url=" + tokens.url("/token"),
                "sasl.login.callback.handler.class=" + OAUTH + "LoginCallbackHandler",
                "sasl.login.refresh.min.period.seconds=0",
                "sasl.login.refresh.buffer.seconds=0",
                "sasl.login.refresh.window.factor=0.5",
                "sasl.jaas.config=" + OAUTH + "LoginModule required clientId=\"" + TokenServer.CLIENT
                        + "\" clientSecret=\"" + secret + "\";");
    }

    /** A client file for the second cluster. Later lines win. */
    String scramLogin(String... more) {
        return file(
                more,
                "bootstrap.servers=" + scram.bootstrapServers(),
                "security.protocol=SASL_SSL",
                "sasl.mechanism=SCRAM-SHA-512",
                "sasl.username=writer",
                "sasl.password=" + SCRAM_PASSWORD,
                "ssl.truststore.type=PEM",
                "ssl.truststore.location=" + path(broker.certificate()));
    }

    static String path(Path file) {
        return file.toString().replace('\\', '/');
    }

    private String file(String[] more, String... lines) {
        try {
            return "file:"
                    + Files.write(
                            Files.createTempFile(folder, "client", ".properties"),
                            Stream.concat(Stream.of(lines), Stream.of(more)).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static LocalCluster.Builder withAcls() {
        return LocalCluster.builder()
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    }

    private void close() {
        plain.close();
        scram.close();
        tokens.close();
        FileSystemUtils.deleteRecursively(folder.toFile());
    }
}
