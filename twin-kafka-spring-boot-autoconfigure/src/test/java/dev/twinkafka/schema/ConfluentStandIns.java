package dev.twinkafka.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.springframework.util.ClassUtils;

/**
 * Classes with the names and signatures of Confluent's, whose jars the build cannot have. They are
 * compiled into a class loader of their own, so that other tests run without them.
 */
final class ConfluentStandIns {

    private static final String SERDE = "public class %s extends " + RecordingSerde.class.getCanonicalName() + " {}";

    private static final Map<String, String> SOURCES = Map.of(
            "serializers.KafkaAvroSerializer",
            SERDE,
            "serializers.KafkaAvroDeserializer",
            SERDE,
            "serializers.json.KafkaJsonSchemaSerializer",
            SERDE,
            "serializers.json.KafkaJsonSchemaDeserializer",
            SERDE,
            "schemaregistry.avro.AvroSchemaProvider",
            "public class %s {}",
            "schemaregistry.client.security.bearerauth.oauth.UamiCredentialProvider",
            """
                    public class %s implements org.apache.kafka.common.Configurable {
                        private Object query;
                        public void configure(java.util.Map<String, ?> keys) { query = keys.get("bearer.auth.uami.endpoint.query"); }
                        public String getBearerToken(java.net.URL url) { return "for-" + query; }
                    }""",
            "schemaregistry.client.SchemaRegistryClient",
            "public interface %s {}",
            "schemaregistry.client.CachedSchemaRegistryClient",
            """
                    import java.util.*;
                    public record %s(List<String> urls, int capacity, List<?> providers, Map<String, ?> config,
                            Map<String, String> headers) implements SchemaRegistryClient {}""");

    private ConfluentStandIns() {}

    static URLClassLoader compile(Path folder) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", folder.toString()));
        for (Map.Entry<String, String> source : SOURCES.entrySet()) {
            String name = "io.confluent.kafka." + source.getKey();
            String simple = ClassUtils.getShortName(name);
            arguments.add(Files.writeString(
                            folder.resolve(simple + ".java"),
                            "package " + ClassUtils.getPackageName(name) + ";"
                                    + source.getValue().formatted(simple))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, ConfluentStandIns.class.getClassLoader());
    }
}
