package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.GivenKey;
import dev.twinkafka.internal.environment.SettingReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads what is set under {@code twin-kafka}, and refuses what it cannot place. */
final class RouteSettings {

    static final String ROUTES = "twin-kafka.routes";

    static final String FLOWS = "twin-kafka.flows";

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("twin-kafka");

    private static final ConfigurationPropertyName SPLIT_ROOT = ConfigurationPropertyName.of("twin.kafka");

    private static final List<String> TOP_KEYS = KnownKeys.of(TwinKafkaProperties.class);

    private static final Set<String> COMMA_LISTS = Set.of("topics", "partition", "schema.translate", "topic-settings");

    /** An item of these may hold a comma. */
    private static final Set<String> WHOLE_ITEM_LISTS =
            Set.of("rules", "topic-pattern", "exclude-pattern", "sync-groups", "ignore-groups");

    private static final Pattern SECRET_KEY =
            Pattern.compile("(?i).*(password|secret|jaas|token|user.?info|credential|keystore).*");

    /**
     * One key that is set.
     *
     * @param path its elements after {@code twin-kafka}
     * @param variable whether it is an environment variable, in which an underscore may be a dot or a dash
     */
    private record Entry(List<String> path, boolean variable, ConfigurationProperty property) {}

    private final ConfigurableEnvironment environment;

    private final List<Entry> entries = new ArrayList<>();

    RouteSettings(ConfigurableEnvironment environment) {
        this.environment = environment;
        GivenKey.matching(
                        name -> ROOT.isAncestorOf(name) || SPLIT_ROOT.isAncestorOf(name),
                        ConfigurationPropertySources.get(environment))
                .forEach(this::collect);
        // An id is spelled as a file has it, where one does.
        entries.sort(Comparator.comparing(Entry::variable));
        entries.stream().filter(entry -> !entry.variable()).forEach(RouteSettings::checkTopKey);
    }

    private void collect(GivenKey key) {
        int start = ROOT.isAncestorOf(key.name()) ? 1 : key.variable() ? 2 : 0;
        if (start > 0) {
            List<String> path = key.elementsAfter(start).stream()
                    .map(element -> key.variable() ? element.toLowerCase(Locale.ROOT) : element)
                    .toList();
            entries.add(new Entry(path, key.variable(), key.property()));
        }
    }

    /** Variables are not held to this: Kubernetes sets TWIN_KAFKA_PORT and the like for a service of that name. */
    private static void checkTopKey(Entry entry) {
        String first = KnownKeys.squash(entry.path().get(0));
        boolean map = first.equals("routes") || first.equals("flows") || first.equals("clusters");
        boolean known = map
                ? entry.path().size() > 1
                        || entry.property().getValue().toString().isBlank()
                        || entry.property().getValue() instanceof Map<?, ?>
                : keyFor(entry.path(), false, TwinKafkaProperties.class) != null;
        if (!known) {
            throw unknown(
                    entry,
                    map
                            ? "Put each one's keys under its id."
                            : KnownKeys.adviceFor(String.join(".", entry.path()), TOP_KEYS));
        }
    }

    /**
     * The ids under one of the two maps, each once however it is spelled.
     *
     * @param declared those that code or an adapter file has named already, whose spelling stands
     */
    List<String> ids(String map, Class<?> type, Collection<String> declared) {
        Map<String, String> ids = new LinkedHashMap<>();
        declared.forEach(id -> ids.put(KnownKeys.squash(id), id));
        for (Entry entry : entriesUnder(map)) {
            String id = String.join("-", entry.path().subList(1, 1 + idLength(entry, type)));
            ids.putIfAbsent(KnownKeys.squash(id), id);
        }
        return List.copyOf(ids.values());
    }

    /**
     * Binds one route or flow.
     *
     * @param declared values by key, which configuration overrides
     */
    <T> T bind(String map, String id, Class<T> type, Map<String, Object> declared) {
        if (!id.matches("[A-Za-z0-9][A-Za-z0-9_-]*")) {
            throw new InvalidSettingException(
                    "The id '" + id + "' under " + map + " cannot be used.", "Use letters, digits, '-' and '_'.");
        }
        String prefix = map + "." + id + ".";
        Map<String, Object> variables = new HashMap<>();
        for (Entry entry : entriesUnder(map)) {
            int length = idLength(entry, type);
            if (KnownKeys.squash(String.join("", entry.path().subList(1, 1 + length)))
                    .equals(KnownKeys.squash(id))) {
                checkKey(entry, entry.path().subList(1 + length, entry.path().size()), type, variables);
            }
        }
        List<ConfigurationPropertySource> sources = new ArrayList<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            sources.add(
                    source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource
                            ? source(prefix, variables)
                            : source);
        }
        sources.add(source(prefix, declared));
        try {
            return new Binder(sources, new PropertySourcesPlaceholdersResolver(environment))
                    .bindOrCreate(ConfigurationPropertyName.adapt(map + "." + id, '.'), Bindable.of(type), null);
        } catch (BindException e) {
            throw SettingReader.wrongType(prefix + GivenKey.below(e.getName(), 3), e);
        }
    }

    /** Collects a variable under the key that it stands for, so that every spelling of it binds alike. */
    private static void checkKey(Entry entry, List<String> rest, Class<?> type, Map<String, Object> variables) {
        if (rest.isEmpty() && entry.property().getValue().toString().isBlank()) {
            return;
        }
        String key = keyFor(rest, entry.variable(), type);
        if (key == null) {
            boolean unquotedTemplate =
                    rest.size() > 1 && KnownKeys.squash(rest.get(0)).matches("target(topic|key)");
            throw unknown(
                    entry,
                    unquotedTemplate
                            ? "In YAML, put a template in quotes: '{topic}'."
                            : KnownKeys.adviceFor(String.join(".", rest), KnownKeys.of(type)));
        }
        if (entry.variable()) {
            variables.putIfAbsent(key, entry.property().getValue());
        }
    }

    private static @Nullable String keyFor(List<String> path, boolean variable, Class<?> type) {
        boolean indexed = path.size() > 1 && path.get(path.size() - 1).matches("\\d+");
        List<String> elements = indexed ? path.subList(0, path.size() - 1) : path;
        String wanted = elements.stream().map(KnownKeys::squash).collect(Collectors.joining(variable ? "" : "."));
        return KnownKeys.of(type).stream()
                .filter(key -> (variable ? KnownKeys.squash(key) : key.replace("-", "")).equals(wanted)
                        && (!indexed || WHOLE_ITEM_LISTS.contains(key) || COMMA_LISTS.contains(key)))
                .findFirst()
                .map(key -> indexed ? key + "[" + path.get(path.size() - 1) + "]" : key)
                .orElse(null);
    }

    /** In a variable the id may span several elements: it is what stands before the longest known key. */
    private static int idLength(Entry entry, Class<?> type) {
        List<String> path = entry.path();
        return !entry.variable()
                ? 1
                : IntStream.range(1, path.size() - 1)
                        .filter(length -> keyFor(path.subList(1 + length, path.size()), true, type) != null)
                        .findFirst()
                        .orElse(1);
    }

    private List<Entry> entriesUnder(String map) {
        return entries.stream()
                .filter(entry -> entry.path().size() > 1
                        && map.equals(ROOT + "." + KnownKeys.squash(entry.path().get(0))))
                .toList();
    }

    private ConfigurationPropertySource source(String prefix, Map<String, Object> values) {
        MapConfigurationPropertySource source = new MapConfigurationPropertySource();
        values.forEach((key, value) -> {
            if (value instanceof List<?> list) {
                // A placeholder may stand for several topics.
                List<String> items = list.stream()
                        .map(item -> environment.resolvePlaceholders(String.valueOf(item)))
                        .flatMap(item -> WHOLE_ITEM_LISTS.contains(key)
                                ? Stream.of(item)
                                : Arrays.stream(item.split(",")).map(String::strip))
                        .toList();
                IntStream.range(0, items.size()).forEach(i -> source.put(prefix + key + "[" + i + "]", items.get(i)));
            } else {
                source.put(prefix + key, value);
            }
        });
        return source;
    }

    private static InvalidSettingException unknown(Entry entry, String advice) {
        String key = ROOT + "." + String.join(".", entry.path());
        Object value =
                SECRET_KEY.matcher(key).matches() || KnownKeys.squash(key).contains("url")
                        ? "******"
                        : entry.property().getValue();
        return InvalidSettingException.of(key, value, "there is no such key", advice);
    }
}
