package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.TextFile;
import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * A place in a JSON or YAML file. The parsers' own errors quote the text, which may hold secrets, so none is passed on.
 *
 * @param value null if the file has nothing there
 */
record MirrorMakerDocument(
        String location, String path, @Nullable Object value) {

    static final String ACCEPTED =
            "--mm2.config takes an mm2.properties, the JSON of a MirrorSourceConnector with or without its MirrorCheckpointConnector,"
                    + " or a Strimzi KafkaMirrorMaker2 or KafkaConnector resource.";

    private static final int MAX_DEPTH = 50;
    private static final int MAX_ALIASES = 20;
    private static final Pattern JSON = Pattern.compile("(?:\\s++|//.*+)*+[{\\[]");
    private static final Pattern YAML =
            Pattern.compile("(?m)^[\\h-]*+[\"']?(apiVersion|kind|connector\\.class)[\"']?\\h*+:");
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                    .build())
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** The file's documents, or nothing if it is neither JSON nor the YAML of a resource or a connector. */
    static Optional<List<MirrorMakerDocument>> parse(TextFile file) {
        boolean json = JSON.matcher(file.text()).lookingAt();
        if (!json && !YAML.matcher(file.text()).find()) {
            return Optional.empty();
        }
        List<MirrorMakerDocument> documents = new ArrayList<>();
        (json ? json(file) : yaml(file))
                .forEach(each -> documents.add(new MirrorMakerDocument(file.location(), "", each)));
        return Optional.of(documents);
    }

    private static List<Object> json(TextFile file) {
        List<Object> documents = new ArrayList<>();
        try (JsonParser parser = MAPPER.createParser(file.text())) {
            while (parser.nextToken() != null) {
                documents.add(MAPPER.readValue(parser, Object.class));
            }
            return documents;
        } catch (StreamConstraintsException e) {
            throw unreadable(
                    file, "JSON", "it is nested more than " + MAX_DEPTH + " deep, or has an overlong name or number");
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            throw unreadable(
                    file, "JSON", at == null ? "it is malformed" : malformed(at.getLineNr(), at.getColumnNr()));
        }
    }

    private static List<Object> yaml(TextFile file) {
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(MAX_ALIASES);
        options.setCodePointLimit(file.text().length() + 1);
        options.setWarnOnDuplicateKeys(false);
        List<Object> documents = new ArrayList<>();
        try {
            new Yaml(new SafeConstructor(options)).loadAll(file.text()).forEach(documents::add);
            return documents;
        } catch (RuntimeException e) {
            String reason = e instanceof MarkedYAMLException marked && marked.getProblemMark() != null
                    ? malformed(
                            marked.getProblemMark().getLine() + 1,
                            marked.getProblemMark().getColumn() + 1)
                    : "it has a character or a tag that is not allowed, more than " + MAX_ALIASES
                            + " aliases, or more than " + MAX_DEPTH + " levels";
            throw unreadable(
                    file,
                    "YAML",
                    file.text().contains("{{") ? reason + ". If it is a template, render it first" : reason);
        }
    }

    private static String malformed(int line, int column) {
        return "it is malformed at line " + line + ", column " + column;
    }

    private static InvalidSettingException unreadable(TextFile file, String format, String reason) {
        return new InvalidSettingException(
                file.location() + " seems to be " + format + ", but " + reason + ".", ACCEPTED);
    }

    /** Whether it is an object with a value for that field. */
    boolean has(String field) {
        return value instanceof Map<?, ?> map && map.get(field) != null;
    }

    MirrorMakerDocument get(String field) {
        return new MirrorMakerDocument(location, path.isEmpty() ? field : path + "." + field, map().get(field));
    }

    Map<String, MirrorMakerDocument> fields() {
        Map<String, MirrorMakerDocument> fields = new LinkedHashMap<>();
        for (Object key : map().keySet()) {
            if (key instanceof String name) {
                fields.put(name, get(name));
            }
        }
        return fields;
    }

    private Map<?, ?> map() {
        if (value != null && !(value instanceof Map)) {
            throw misshapen("an object with fields");
        }
        return value instanceof Map<?, ?> map ? map : Map.of();
    }

    List<MirrorMakerDocument> items() {
        if (value != null && !(value instanceof List)) {
            throw misshapen("a list");
        }
        List<?> items = value instanceof List<?> list ? list : List.of();
        return IntStream.range(0, items.size())
                .mapToObj(index -> new MirrorMakerDocument(location, path + "[" + index + "]", items.get(index)))
                .toList();
    }

    Optional<String> text() {
        if (value != null && !(value instanceof String || value instanceof Number || value instanceof Boolean)) {
            throw misshapen("text, a number or a flag");
        }
        return Optional.ofNullable(value).map(Object::toString);
    }

    String required() {
        return text().filter(text -> !text.isBlank()).orElseThrow(() -> wrong(null, "it is required", "Add it."));
    }

    /** Its fields as Kafka's settings. */
    Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>();
        fields().forEach((key, field) -> field.text().ifPresent(text -> settings.put(key, text)));
        return settings;
    }

    /** @param shown never a secret */
    InvalidSettingException wrong(@Nullable String shown, String reason, String fix) {
        return InvalidSettingException.of(
                        Printable.of(path, 200), shown == null ? null : Printable.of(shown, 200), reason, fix)
                .in(location);
    }

    private InvalidSettingException misshapen(String expected) {
        return new InvalidSettingException(
                        Printable.of(path, 200) + " is not " + expected + ".",
                        "Check its brackets, quotes and indentation.")
                .in(location);
    }

    /** Leaves out the value. */
    @Override
    public String toString() {
        return location + ": " + path;
    }
}
