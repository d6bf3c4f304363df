package dev.twinkafka.internal.autoconfigure.properties;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.environment.GivenKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;
import org.springframework.util.PropertyPlaceholderHelper;

/**
 * Fails start-up where text is meant and YAML has read a number or a flag, which turns 2024.10 into 2024.1 and no into
 * false. It does not put the text back: a group or a topic may have been in use under the changed name.
 */
public final class UnquotedTextCheck {

    private static final List<String> ROUTE_TEXT_KEYS = Stream.of(
                    TwinKafkaProperties.RouteKeys.class, TwinKafkaProperties.FlowKeys.class)
            .flatMap(type -> KnownKeys.ofText(type).stream())
            .map(KnownKeys::squash)
            .toList();

    private static final String SECRET = "password|secret|token|userinfo|jaasconfig|requestheader.+";

    /** Kafka's own keys are open-ended, so these are told by their last word. All names here are squashed. */
    private static final Pattern OTHER_TEXT_KEY = Pattern.compile("springapplicationname|"
            + "(secondary)?kafka(cluster(alias|identity)|(correlationid|traceid|traceparent)header)|"
            + "(twinkafka|springkafka|secondarykafka(consumer|producer|admin|listener|template|ssl|properties|client)"
            + "|kafka(consumer|producer)properties|(secondary)?schemaregistry).*"
            + "(id|alias|identity|prefix|name|topic|header|context|bundle|rack|scope|cluster|standby|" + SECRET + ")");

    private static final PropertyPlaceholderHelper PLACEHOLDERS =
            new PropertyPlaceholderHelper("${", "}", ":", '\\', true);

    private final Iterable<ConfigurationPropertySource> sources;
    private final Map<Resource, WrittenYaml> files = new HashMap<>();

    public UnquotedTextCheck(Environment environment) {
        this.sources = ConfigurationPropertySources.get(environment);
    }

    public static void run(Environment environment) {
        UnquotedTextCheck check = new UnquotedTextCheck(environment);
        Set<ConfigurationPropertyName> seen = new HashSet<>();
        GivenKey.matching(name -> (hasTypedId(name) || meansText(name)) && seen.add(name), check.sources)
                .map(GivenKey::property)
                .forEach(check::check);
    }

    /** Checks the properties that the placeholders in an annotation's attribute or an adapter file's field stand for. */
    public void checkPlaceholders(String routeKey, Object value) {
        if (ROUTE_TEXT_KEYS.contains(KnownKeys.squash(routeKey))) {
            checkPlaceholders(value.toString(), false);
        }
    }

    private static boolean meansText(ConfigurationPropertyName name) {
        String whole = KnownKeys.squash(name.toString());
        if (name.getNumberOfElements() > 3 && whole.matches("twinkafka(routes|flows).*")) {
            return ROUTE_TEXT_KEYS.contains(
                    KnownKeys.squash(GivenKey.below(name, 3)).replaceFirst("\\d+$", ""));
        }
        return OTHER_TEXT_KEY.matcher(whole).matches();
    }

    /** Boot puts a map's key in brackets if YAML has not read it as text. */
    private static boolean hasTypedId(ConfigurationPropertyName name) {
        return name.getNumberOfElements() > 2
                && name.chop(3).isLastElementIndexed()
                && KnownKeys.squash(name.chop(2).toString()).matches("twinkafka(routes|flows|clusters)");
    }

    private void check(ConfigurationProperty property) {
        ConfigurationPropertyName name = property.getName();
        if (hasTypedId(name)) {
            String id = name.getElement(2, ConfigurationPropertyName.Form.ORIGINAL);
            originOf(property).flatMap(origin -> fileOf(origin).keyReadAs(id)).ifPresent(written -> {
                throw changed("The name " + written + " under " + name.chop(2), id, written);
            });
        }
        if (meansText(name)) {
            boolean secret = KnownKeys.squash(name.toString()).matches(".*(" + SECRET + ")");
            checkValue(property, secret);
            checkPlaceholders(property.getValue().toString(), secret);
        }
    }

    private void checkPlaceholders(String text, boolean secret) {
        PLACEHOLDERS.replacePlaceholders(text, key -> {
            ConfigurationProperty property = find(ConfigurationPropertyName.adapt(key, '.'));
            if (property == null) {
                return null;
            }
            checkValue(property, secret);
            return property.getValue().toString();
        });
    }

    private @Nullable ConfigurationProperty find(ConfigurationPropertyName name) {
        return StreamSupport.stream(sources.spliterator(), false)
                .map(source -> source.getConfigurationProperty(name))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private void checkValue(ConfigurationProperty property, boolean secret) {
        Object value = property.getValue();
        if (!(value instanceof Number || value instanceof Boolean)) {
            return;
        }
        Optional<String> written =
                originOf(property).flatMap(origin -> fileOf(origin).valueAt(origin.getLocation()));
        // Where the file cannot be read again, a whole number has most likely come through as it was.
        if (written.map(value.toString()::equals).orElse(value instanceof Integer || value instanceof Long)) {
            return;
        }
        String key = property.getName().toString();
        throw secret
                ? new InvalidSettingException(
                        key + " is written without quotes, and YAML has changed it.", "Put it in quotes.")
                : changed(key, value, written.orElse(null));
    }

    private static InvalidSettingException changed(String what, Object read, @Nullable String written) {
        return new InvalidSettingException(
                what + " is written without quotes, so YAML reads it as " + read + ".",
                "Put it in quotes" + (written == null ? "" : ": '" + written + "'") + ". If " + read
                        + " is already in use and is to stay, write '" + read + "'.");
    }

    private static Optional<TextResourceOrigin> originOf(ConfigurationProperty property) {
        Origin origin =
                property.getOrigin() instanceof PropertySourceOrigin source ? source.getOrigin() : property.getOrigin();
        return origin instanceof TextResourceOrigin text && text.getResource() != null
                ? Optional.of(text)
                : Optional.empty();
    }

    private WrittenYaml fileOf(TextResourceOrigin origin) {
        return files.computeIfAbsent(Objects.requireNonNull(origin.getResource()), WrittenYaml::new);
    }
}
