package dev.twinkafka.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.autoconfigure.BridgesAutoConfiguration;
import dev.twinkafka.autoconfigure.ClusterContexts;
import dev.twinkafka.autoconfigure.SchemaRegistryAutoConfiguration;
import dev.twinkafka.internal.schema.IdTranslator;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.codec.JsonValues;
import dev.twinkafka.internal.schema.codec.RegistryCodec;
import dev.twinkafka.internal.schema.codec.ValueMemory;
import dev.twinkafka.internal.schema.confluent.ConfluentClasses;
import dev.twinkafka.internal.schema.confluent.ConfluentRuleEngine;
import dev.twinkafka.internal.schema.rest.RegistryKeys;
import dev.twinkafka.internal.schema.rest.RegistrySettings;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.translate.CachingIdTranslator;
import dev.twinkafka.internal.schema.translate.SchemaCarrier;
import dev.twinkafka.internal.schema.translate.SubjectStrategy;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.test.LocalCluster;
import dev.twinkafka.test.LocalRegistry;
import dev.twinkafka.test.TwinClusters;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.json.JsonMapper;

/** Schemas, frames and contexts that the schema tests share. */
public final class Fixtures {

    public static final JsonMapper JSON = JsonMapper.shared();

    public static final String ORDER = quoted("""
            {'type':'record','name':'Order','namespace':'twin.test','fields':[{'name':'id','type':'string'},
             {'name':'quantity','type':'int'},{'name':'note','type':['null','string'],'default':null}]}""");

    /** The Avro body of {@link #ORDER_JSON}. */
    public static final byte[] ORDER_BODY = hex("066f2d310600");

    public static final String ORDER_JSON = quoted("{'id':'o-1','quantity':3,'note':null}");

    public static final String CUSTOMER = quoted("""
            {'title':'Customer','type':'object','properties':{'name':{'type':'string'},'age':{'type':'integer'}},'required':['name']}""");

    public static final String PROTO = """
            syntax = "proto3";
            package twin.test;
            // message Commented {}
            message Order { string id = 1; int32 quantity = 2; }
            enum Kind { NONE = 0; }
            message Shipment {
              string message = 1 [json_name = "message Quoted {"];
              message Label { string text = 1; }
              oneof size { int32 small = 2; }
              message Parcel { int32 grams = 1; }
            }
            """;

    public static final Map<String, Object> ENCRYPTION = Map.of(
            "domainRules", List.of(Map.of("name", "pii", "kind", "TRANSFORM", "type", "ENCRYPT", "mode", "WRITEREAD")));

    private Fixtures() {}

    /** Both clusters point at a reserved port, for tests that need no broker. */
    public static ApplicationContextRunner withoutBrokers() {
        String nowhere = "127.0.0.1:" + LocalCluster.freePort();
        return ClusterContexts.at(nowhere, nowhere)
                .withConfiguration(AutoConfigurations.of(SchemaRegistryAutoConfiguration.class));
    }

    /** The whole library, on these clusters. */
    public static ApplicationContextRunner withRoutes(TwinClusters clusters) {
        return ClusterContexts.at(
                        clusters.primary().bootstrapServers(),
                        clusters.secondary().bootstrapServers())
                .withConfiguration(
                        AutoConfigurations.of(SchemaRegistryAutoConfiguration.class, BridgesAutoConfiguration.class));
    }

    /** A route's settings as properties, with a group that no other test has. */
    public static String[] route(String id, String... settings) {
        return Stream.concat(Stream.of("group=" + UUID.randomUUID()), Stream.of(settings))
                .map(setting -> "twin-kafka.routes." + id + "." + setting)
                .toArray(String[]::new);
    }

    /** A client with keys and values in turn, which does not retry unless they say so. */
    public static RestRegistryClient client(String url, String... settings) {
        Map<String, String> keys = new HashMap<>(Map.of("url", url, "max.retries", "0"));
        for (int i = 0; i < settings.length; i += 2) {
            keys.put(settings[i], settings[i + 1]);
        }
        return new RestRegistryClient(
                "primary",
                new RegistrySettings(new RegistryKeys("schema.registry.", keys, Map.of())),
                null,
                Fixtures.class.getClassLoader());
    }

    public static ValueCodec codec(SchemaRegistryClient client) {
        RegistryCodec.Access access = new RegistryCodec.Access(client, true);
        return new RegistryCodec(
                access,
                access,
                new JsonValues(() -> JSON),
                new ConfluentRuleEngine(new ConfluentClasses(Fixtures.class.getClassLoader()), Map.of(), Map.of()),
                new ValueMemory(ValueMemory.defaultLimit(), "max.decoded.bytes"),
                1 << 24);
    }

    public static IdTranslator translator(LocalRegistry source, LocalRegistry target, Part part, String strategy) {
        return new CachingIdTranslator(
                new SchemaCarrier(client(source.url()), client(target.url()), true),
                part,
                SubjectStrategy.named(strategy),
                Duration.ofMinutes(5));
    }

    public static byte[] framed(int id, byte[] body) {
        return ByteBuffer.allocate(5 + body.length)
                .put((byte) 0)
                .putInt(id)
                .put(body)
                .array();
    }

    public static Map<String, Object> reference(String name, String subject, int version) {
        return Map.of("name", name, "subject", subject, "version", version);
    }

    public static String basic(String userInfo) {
        return "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
    }

    public static Set<@Nullable String> logins(LocalRegistry registry) {
        return registry.requests().stream()
                .map(request -> request.headers().get("Authorization"))
                .collect(Collectors.toSet());
    }

    /** Turns single quotes into double ones. */
    public static String quoted(String json) {
        return json.replace('\'', '"');
    }

    public static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    public static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
