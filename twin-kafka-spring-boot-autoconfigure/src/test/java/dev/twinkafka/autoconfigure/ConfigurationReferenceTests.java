package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import java.io.IOException;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds docs/reference/configuration.md to the keys that the code binds and that IDEs are told of. */
class ConfigurationReferenceTests {

    @Test
    void routeAndFlowTablesHaveExactlyTheBoundKeysWithTheirDefaults() throws IOException {
        Map<String, String> routes = table("Routes");
        assertThat(routes.keySet())
                .containsExactlyInAnyOrderElementsOf(KnownKeys.of(TwinKafkaProperties.RouteKeys.class));
        assertThat(table("Flows").keySet())
                .containsExactlyInAnyOrderElementsOf(KnownKeys.of(TwinKafkaProperties.FlowKeys.class));
        assertDefaults(routes, "", TwinKafkaProperties.RouteKeys.class);
        assertDefaults(routes, "schema.", TwinKafkaProperties.SchemaKeys.class);
    }

    private static void assertDefaults(Map<String, String> table, String prefix, Class<?> type) {
        for (Parameter parameter : type.getDeclaredConstructors()[0].getParameters()) {
            DefaultValue value = parameter.getAnnotation(DefaultValue.class);
            if (value != null && value.value().length == 1) {
                assertThat(table)
                        .containsEntry(
                                prefix + DataObjectPropertyName.toDashedForm(parameter.getName()),
                                "`" + value.value()[0] + "`");
            }
        }
    }

    @Test
    void otherTablesHaveExactlyTheKeysInTheMetadata() throws IOException {
        JsonNode metadata =
                JsonMapper.shared().readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        List<String> keys = metadata.get("properties")
                .valueStream()
                .map(property -> property.get("name").asString())
                .filter(name -> name.matches("(twin-kafka|kafka|schema|yaml\\.kafka)\\..*"))
                .toList();
        Set<String> documented = new HashSet<>(table("Application").keySet());
        documented.addAll(table("Each cluster").keySet());
        assertThat(documented).containsExactlyInAnyOrderElementsOf(keys);
    }

    /** Each key of a section's table, with its default. */
    private static Map<String, String> table(String heading) throws IOException {
        Map<String, String> rows = new HashMap<>();
        Files.readAllLines(Path.of("../docs/reference/configuration.md")).stream()
                .dropWhile(line -> !line.equals("## " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .filter(line -> line.startsWith("| `"))
                .map(line -> line.split("\\|"))
                .forEach(cells -> Arrays.stream(cells[1].replace("`", "").split(","))
                        .forEach(key -> rows.put(key.strip(), cells[2].strip())));
        return rows;
    }
}
