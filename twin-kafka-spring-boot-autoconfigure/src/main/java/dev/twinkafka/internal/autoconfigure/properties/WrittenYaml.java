package dev.twinkafka.internal.autoconfigure.properties;

import java.io.IOException;
import java.io.Reader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A YAML file's values and keys as they were typed, which Boot does not keep. */
final class WrittenYaml {

    private final Map<List<Integer>, String> valuesByPlace = new HashMap<>();
    private final Map<String, String> changedKeys = new HashMap<>();

    WrittenYaml(Resource file) {
        try (Reader text = new UnicodeReader(file.getInputStream())) {
            newYaml().composeAll(text).forEach(this::collect);
        } catch (IOException | IllegalStateException | YAMLException e) {
            LoggerFactory.getLogger(WrittenYaml.class).debug("{} cannot be read again as YAML", file);
        }
    }

    private static Yaml newYaml() {
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        return new Yaml(new SafeConstructor(options));
    }

    private void collect(Node node) {
        if (node instanceof ScalarNode scalar) {
            valuesByPlace.put(
                    List.of(node.getStartMark().getLine(), node.getStartMark().getColumn()), scalar.getValue());
        } else if (node instanceof SequenceNode list) {
            list.getValue().forEach(this::collect);
        } else if (node instanceof MappingNode map) {
            for (NodeTuple entry : map.getValue()) {
                if (entry.getKeyNode() instanceof ScalarNode key
                        && Set.of(Tag.INT, Tag.FLOAT, Tag.BOOL).contains(key.getTag())) {
                    String read = String.valueOf(newYaml().<Object>load(key.getValue()));
                    if (!read.equals(key.getValue())) {
                        changedKeys.put(read, key.getValue());
                    }
                }
                collect(entry.getValueNode());
            }
        }
    }

    Optional<String> valueAt(TextResourceOrigin.@Nullable Location place) {
        return Optional.ofNullable(place).map(at -> valuesByPlace.get(List.of(at.getLine(), at.getColumn())));
    }

    /** The key that YAML has changed into this one, if any. */
    Optional<String> keyReadAs(String read) {
        return Optional.ofNullable(changedKeys.get(read));
    }
}
