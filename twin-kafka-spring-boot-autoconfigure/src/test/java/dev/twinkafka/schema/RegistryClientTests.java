package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.JSON;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.PROTO;
import static dev.twinkafka.schema.Fixtures.basic;
import static dev.twinkafka.schema.Fixtures.client;
import static dev.twinkafka.schema.Fixtures.logins;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.LocalRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslStoreBundle;

class RegistryClientTests {

    @AutoClose
    private final LocalRegistry registry = LocalRegistry.builder().start();

    @Test
    void registersLooksUpAndFetchesUnderAnySubjectName() {
        SchemaRegistryClient client = client(registry.url() + "/");
        SchemaDefinition schema = SchemaDefinition.of(SchemaType.PROTOBUF, PROTO);
        String subject = "a/b c+d?é";

        assertThat(client.lookUp(subject, schema)).isEmpty();
        int id = client.register(subject, schema);

        assertThat(client.subjects()).containsExactly(subject);
        assertThat(client.lookUp(subject, schema))
                .map(RegisteredSchema::version)
                .hasValue(1);
        assertThat(client.schemaById(id)).isEqualTo(client.latest(subject));
        assertThat(client.schemaByGuid(client.latest(subject).guid()).definition())
                .isEqualTo(schema);
    }

    @Test
    void cachesAnswersButNoMisses() {
        SchemaRegistryClient client = client(registry.url());
        assertThatExceptionOfType(SchemaNotFoundException.class).isThrownBy(() -> client.schemaById(1));
        registry.register("a", ORDER);

        assertThat(client.schemaById(1)).isSameAs(client.schemaById(1));
        assertThat(registry.requests()).hasSize(2);
    }

    @Test
    void asksAgainAfterTheTtlAndSoonerForLatest() {
        registry.register("a", ORDER);
        SchemaRegistryClient brief = client(registry.url(), "cache.ttl", "50ms");
        RegisteredSchema first = brief.schemaById(1);
        SchemaRegistryClient following = client(registry.url(), "cache.latest.ttl", "50ms");
        following.latest("a");
        registry.register("a", "\"long\"");

        await().until(() -> brief.schemaById(1) != first);
        await().until(() -> following.latest("a").version() == 2);
    }

    @Test
    void keepsToItsContext() {
        registry.register("a", "\"long\"");
        SchemaRegistryClient client = client(registry.url(), "context", "staging");

        assertThat(client.register("a", SchemaDefinition.of(SchemaType.AVRO, "\"int\"")))
                .isEqualTo(1);
        assertThat(client.schemaById(1).definition().text()).isEqualTo("\"int\"");
        assertThat(registry.subjects()).containsExactly(":.staging:a", "a");
    }

    @Test
    void aContextInTheUrlIsItsOwn() throws IOException {
        HttpServer server = answering(200, Map.of("subject", ":.east:a", "id", 7, "version", 1, "schema", ORDER));
        try {
            String url = "http://127.0.0.1:" + server.getAddress().getPort();
            SchemaDefinition order = SchemaDefinition.of(SchemaType.AVRO, ORDER);

            assertThat(client(url + "/contexts/.east").lookUp("a", order)).isPresent();
            assertThat(client(url + "/contexts/.west").lookUp("a", order)).isEmpty();
            assertThatExceptionOfType(RegistryUnavailableException.class)
                    .isThrownBy(() -> client(url).schemaById(8));
        } finally {
            server.stop(0);
        }
    }

    @Test
    void failsOverAndKeepsTheUrlThatWorks() {
        try (LocalRegistry failing = LocalRegistry.builder().start()) {
            failing.failWith(503);
            SchemaRegistryClient client =
                    client("http://127.0.0.1:" + LocalCluster.freePort() + ", " + failing.url() + "," + registry.url());

            client.subjects();
            client.subjects();

            assertThat(failing.requests()).hasSize(1);
            assertThat(registry.requests()).hasSize(2);
        }
    }

    @Test
    void retriesWhatMayPass() {
        registry.failWith(request -> registry.requests().size() < 3 ? 429 : 0);

        assertThat(client(registry.url(), "max.retries", "2", "retries.wait.ms", "1")
                        .subjects())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "503,is failing",
        "50003,is failing",
        "429,is throttling",
        "401,refuses the credentials",
        "40301,denies access",
        "42205,takes no new schemas",
        "404,Check schema.registry.url",
        "302,Check schema.registry.url"
    })
    void anOutageIsNoFaultOfTheSchema(int code, String message) {
        registry.failWith(code);

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(() -> client(registry.url()).register("a", SchemaDefinition.of(SchemaType.AVRO, ORDER)))
                .withMessageContainingAll(message, registry.url());
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 40901, 42201})
    void aRefusedSchemaIsItsOwnFault(int code) {
        registry.failWith(code);

        assertThatExceptionOfType(SchemaException.class)
                .isThrownBy(() -> client(registry.url()).register("a", SchemaDefinition.of(SchemaType.AVRO, ORDER)));
    }

    @ParameterizedTest
    @CsvSource({"error_code,true", "gateway,false"})
    void aConflictWithNoCodeIsTheSchemasOnlyFromARegistry(String field, boolean ofTheSchema) throws IOException {
        HttpServer server = answering(409, Map.of(field, 0));
        try {
            SchemaRegistryClient client =
                    client("http://127.0.0.1:" + server.getAddress().getPort());

            assertThat(catchThrowable(() -> client.register("a", SchemaDefinition.of(SchemaType.AVRO, ORDER))))
                    .isInstanceOf(ofTheSchema ? SchemaException.class : RegistryUnavailableException.class);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aRegistrationThatLostARaceIsNotTakenForIncompatible() {
        registry.failWith(request -> registry.requests().size() == 1 ? 409 : 0);

        assertThat(client(registry.url()).register("a", SchemaDefinition.of(SchemaType.AVRO, ORDER)))
                .isEqualTo(1);
    }

    @Test
    void givesUpOnAServerThatNeverAnswers() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            SchemaRegistryClient client = client(
                    "http://127.0.0.1:" + silent.getLocalPort(),
                    "http.connect.timeout.ms",
                    "100",
                    "http.read.timeout.ms",
                    "100");

            assertThatExceptionOfType(RegistryUnavailableException.class)
                    .isThrownBy(client::subjects)
                    .withMessageContaining("does not answer");
        }
    }

    @Test
    void sendsTheLoginInAUrlAndNeverShowsIt() {
        registry.failWith(401);

        assertThatExceptionOfType(RegistryUnavailableException.class)
                .isThrownBy(client(registry.url().replace("//", "//ann:p%3A@ss+word@"))::subjects)
                .withMessageNotContaining("word");
        assertThat(logins(registry)).containsExactly(basic("ann:p:@ss+word"));
    }

    @Test
    void sendsATokenWithItsTenantHeaders() {
        client(
                        registry.url(),
                        "bearer.auth.credentials.source",
                        "STATIC_TOKEN",
                        "bearer.auth.token",
                        "t0ken",
                        "bearer.auth.logical.cluster",
                        "lsrc-1",
                        "bearer.auth.identity.pool.id",
                        "pool-1",
                        "request.header.X-Team",
                        "shop")
                .subjects();

        assertThat(registry.requests().get(0).headers())
                .containsAllEntriesOf(Map.of(
                        "Authorization",
                        "Bearer t0ken",
                        "target-sr-cluster",
                        "lsrc-1",
                        "Confluent-Identity-Pool-Id",
                        "pool-1",
                        "X-Team",
                        "shop"));
    }

    @Test
    void asksTheApplicationsOwnProviderForTokens() {
        client(
                        registry.url(),
                        "bearer.auth.credentials.source",
                        "CUSTOM",
                        "bearer.auth.custom.provider.class",
                        HostToken.class.getName())
                .subjects();

        assertThat(logins(registry)).containsExactly("Bearer for-127.0.0.1");
    }

    @Test
    void cachesAnOAuthTokenUntilItIsRefusedOrNearlyExpires() throws IOException {
        List<String> grants = new CopyOnWriteArrayList<>();
        HttpServer issuer = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        issuer.createContext("/token", exchange -> {
            grants.add(exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            byte[] answer = JSON.writeValueAsBytes(
                    Map.of("access_token", "t" + grants.size(), "expires_in", grants.size() == 2 ? 1 : 3600));
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        issuer.start();
        try {
            SchemaRegistryClient client = client(
                    registry.url(),
                    "bearer.auth.credentials.source",
                    "SASL_OAUTHBEARER_INHERIT",
                    "sasl.oauthbearer.token.endpoint.url",
                    "http://127.0.0.1:" + issuer.getAddress().getPort() + "/token",
                    "bearer.auth.scope",
                    "read write",
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required clientId='app' clientSecret='s3cret' scope='kafka';");
            client.subjects();
            client.subjects();
            assertThat(grants).containsExactly(basic("app:s3cret") + " grant_type=client_credentials&scope=read+write");

            registry.failWith(request -> request.headers().get("Authorization").equals("Bearer t1") ? 401 : 0);
            await().until(() -> client.subjects().isEmpty() && logins(registry).contains("Bearer t3"));
            assertThat(grants).hasSize(3);
        } finally {
            issuer.stop(0);
        }
    }

    @ParameterizedTest
    @CsvSource({"ip:127.0.0.1,true", "dns:other.invalid,false"})
    void trustsItsOwnStoreAndVerifiesTheHostName(String certifiedName, boolean accepted, @TempDir Path folder)
            throws Exception {
        Path store = folder.resolve("registry.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=registry",
                        "-ext",
                        "san=" + certifiedName,
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        "changeit")
                .start();
        assertThat(keytool.waitFor()).isZero();
        SSLContext tls = SslBundle.of(SslStoreBundle.of(
                        KeyStore.getInstance(store.toFile(), "changeit".toCharArray()), "changeit", null))
                .createSslContext();
        try (LocalRegistry secure = LocalRegistry.builder().tls(tls).start()) {
            Throwable error = catchThrowable(client(
                    secure.url(),
                    "ssl.truststore.location",
                    store.toString(),
                    "ssl.truststore.password",
                    "changeit",
                    "ssl.truststore.type",
                    "PKCS12",
                    "ssl.endpoint.identification.algorithm",
                    "")::subjects);

            assertThat(error == null).as("accepted, with error %s", error).isEqualTo(accepted);
            assertThatExceptionOfType(RegistryUnavailableException.class)
                    .isThrownBy(client(secure.url())::subjects)
                    .withMessageContaining("TLS failed");
            assertThat(secure.requests()).hasSize(accepted ? 1 : 0);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url|127.0.0.1:1|schema.registry.url is '127.0.0.1:1'
            url|ftp://ann:s3cret@127.0.0.1|schema.registry.url is not an HTTP URL
            url|http://ann:s3cret@127.0.0.1:port|schema.registry.url is 'http://127.0.0.1:port'
            basic.auth.user.info|s3cret|user:password
            basic.auth.credentials.source|USER_INFO|basic.auth.user.info is not set
            basic.auth.credentials.source|SASL_INHERIT|no username and password
            bearer.auth.credentials.source|OAUTHBEARER|issuer.endpoint.url is not set
            bearer.auth.credentials.source|MAGIC|STATIC_TOKEN
            bearer.auth.token|s3cret€|cannot hold
            cache.ttl|soon|schema.registry.cache.ttl is 'soon'
            cache.max.bytes|lots|not a size
            max.retries|-1|schema.registry.max.retries is '-1'
            request.header.Host|s3cret|cannot be sent
            ssl.truststore.location|/no/such.jks|/no/such.jks
            ssl.bundle|absent|no such bundle
            """)
    void aWrongSettingIsNamedWithoutItsSecret(String key, String value, String message) {
        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> client(registry.url(), key, value))
                .withMessageContaining(message)
                .withMessageNotContaining("s3cret");
    }

    private static HttpServer answering(int status, Map<String, ?> body) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            byte[] answer = JSON.writeValueAsBytes(body);
            exchange.sendResponseHeaders(status, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        server.start();
        return server;
    }

    public static class HostToken {

        public String getBearerToken(URL url) {
            return "for-" + url.getHost();
        }
    }
}
