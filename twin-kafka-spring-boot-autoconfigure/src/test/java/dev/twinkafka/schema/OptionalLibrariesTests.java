package dev.twinkafka.schema;

import static dev.twinkafka.schema.Fixtures.CUSTOMER;
import static dev.twinkafka.schema.Fixtures.ORDER;
import static dev.twinkafka.schema.Fixtures.ORDER_BODY;
import static dev.twinkafka.schema.Fixtures.framed;
import static dev.twinkafka.schema.Fixtures.utf8;
import static dev.twinkafka.schema.Fixtures.withoutBrokers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.test.LocalRegistry;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanUtils;

/** An application that has neither Avro nor the JSON Schema validator. */
class OptionalLibrariesTests {

    @Test
    void onlyDecodingAndEncodingNeedThem() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!Path.of(entry).getFileName().toString().matches("(avro|json-schema-validator)-.*")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader bare =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(bare);
            assertThatNoException().isThrownBy(((Runnable)
                    BeanUtils.instantiateClass(bare.loadClass(Application.class.getName())))::run);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    static class Application implements Runnable {

        @Override
        public void run() {
            try (LocalRegistry source = LocalRegistry.builder().start();
                    LocalRegistry target = LocalRegistry.builder().firstId(9).start()) {
                byte[] avro = framed(source.register("avro", ORDER), ORDER_BODY);
                byte[] json = framed(source.register("json", "JSON", CUSTOMER), utf8("{}"));
                withoutBrokers()
                        .withPropertyValues(
                                "schema.registry.url=" + source.url(), "secondary.schema.registry.url=" + target.url())
                        .run(context -> {
                            Schemas schemas = context.getBean(Schemas.class);

                            assertThat(schemas.json(List.of(1))).isEqualTo(utf8("[1]"));
                            assertThat(schemas.translator(
                                                    ClusterName.PRIMARY, ClusterName.SECONDARY, false, "record", true)
                                            .translate("in", "out", new RecordHeaders(), avro))
                                    .isEqualTo(framed(9, ORDER_BODY));
                            Map.of(avro, "org.apache.avro:avro", json, "com.networknt:json-schema-validator")
                                    .forEach((value, artifact) -> assertThatExceptionOfType(
                                                    RegistryUnavailableException.class)
                                            .isThrownBy(() -> schemas.codec(ClusterName.PRIMARY)
                                                    .decode("in", new RecordHeaders(), value))
                                            .withMessageContaining(artifact));
                        });
            }
        }
    }
}
