import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Run by the build. Adds the secondary cluster's keys to the IDE metadata: Boot's own {@code spring.kafka.*} under
 * {@code secondary.kafka}, and the twin of each key of ours that has one.
 */
final class SecondaryMetadata {

    private static final JsonMapper JSON = new JsonMapper();

    private static final String WITHOUT_TWIN = "(spring\\.kafka\\.(jaas|streams)|kafka\\.(flow|dlq)|twin-kafka|management)\\b.*";

    public static void main(String[] args) throws IOException {
        ObjectNode ours = (ObjectNode) JSON.readTree(Path.of(args[0]));
        JsonNode boot = bootMetadata();
        for (String section : new String[] {"properties", "hints"}) {
            Map<String, ObjectNode> twins = new LinkedHashMap<>();
            boot.path(section).forEach(item -> addTwin(item, twins));
            ours.path(section).forEach(item -> addTwin(item, twins));
            ArrayNode items = ours.withArrayProperty(section);
            twins.values().forEach(items::add);
        }
        Files.createDirectories(Path.of(args[1]).getParent());
        JSON.writerWithDefaultPrettyPrinter().writeValue(Path.of(args[1]), ours);
    }

    private static void addTwin(JsonNode item, Map<String, ObjectNode> twins) {
        String name = item.get("name").asString();
        if (name.matches(WITHOUT_TWIN) || item.has("deprecation")) {
            return;
        }
        String twinName = name.startsWith("yaml.")
                ? name.replace("yaml.", "yaml.secondary.")
                : "secondary." + name.replaceFirst("^spring\\.", "");
        ObjectNode twin = (ObjectNode) item.deepCopy();
        twin.put("name", twinName).remove("sourceType");
        if (twin.has("description")) {
            twin.put("description", "Secondary cluster. " + twin.get("description").asString());
        }
        if (twin.path("defaultValue").isString()) {
            String value = twin.get("defaultValue").asString();
            twin.put("defaultValue", value.replace("classpath:/", "classpath:/secondary-").replace("primary", "secondary"));
        }
        if (name.equals("spring.kafka.bootstrap-servers")) {
            twin.putArray("defaultValue").add("127.0.0.1:8092");
        }
        // A client file's key is also the name of Boot's map, and one entry must describe both.
        twins.merge(twinName, twin, (map, file) -> map.put("description", map.get("description").asString()
                + " As a single value: " + item.get("description").asString()));
    }

    private static JsonNode bootMetadata() throws IOException {
        String path = "META-INF/spring-configuration-metadata.json";
        for (URL url : Collections.list(ClassLoader.getSystemResources(path))) {
            if (url.getPath().matches(".*/spring-boot-kafka-[^/]*\\.jar!.*")) {
                try (InputStream in = url.openStream()) {
                    return JSON.readTree(in);
                }
            }
        }
        throw new IllegalStateException("spring-boot-kafka is not on the class path");
    }
}
