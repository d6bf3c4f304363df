package dev.twinkafka.internal.autoconfigure.properties;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.config.KeyNames;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;

/** Warns where text is meant and YAML has read a number or a flag, which turns 2024.10 into 2024.1 and no into false. */
public final class UnquotedTextCheck {

    private static final Logger LOG = LoggerFactory.getLogger(UnquotedTextCheck.class);

    private static final List<String> ROUTE_TEXT_KEYS = Stream.of(
                    TwinKafkaProperties.RouteKeys.class, TwinKafkaProperties.FlowKeys.class)
            .flatMap(type -> KnownKeys.ofText(type).stream())
            .map(KnownKeys::squash)
            .toList();

    private static final String SECRET = "password|secret|token|userinfo";

    /** Kafka's own keys are open-ended, so these are told by their last word. All names here are squashed. */
    private static final Pattern OTHER_TEXT_KEY = Pattern.compile("springapplicationname|"
            + "(twinkafka|(spring|secondary)?kafka|(secondary)?schemaregistry).*"
            + "(id|alias|identity|prefix|name|topic|header|context|bundle|rack|scope|cluster|" + SECRET + ")");

    /** A scalar without quotes, after any anchor. */
    private static final Pattern SCALAR = Pattern.compile("(?:&\\S+\\s+)?([\\w.:+-]+)");

    private UnquotedTextCheck() {}

    public static void run(Environment environment) {
        Set<ConfigurationPropertyName> seen = new HashSet<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream()
                        .filter(name -> meansText(name) && seen.add(name))
                        .flatMap(name -> Stream.ofNullable(source.getConfigurationProperty(name)))
                        .filter(property ->
                                property.getValue() instanceof Number || property.getValue() instanceof Boolean)
                        .forEach(UnquotedTextCheck::check);
            }
        }
    }

    private static boolean meansText(ConfigurationPropertyName name) {
        String whole = KnownKeys.squash(name.toString());
        if (name.getNumberOfElements() > 3 && whole.matches("twinkafka(routes|flows).*")) {
            return ROUTE_TEXT_KEYS.contains(
                    KnownKeys.squash(KeyNames.below(name, 3)).replaceFirst("\\d+$", ""));
        }
        return OTHER_TEXT_KEY.matcher(whole).matches();
    }

    private static void check(ConfigurationProperty property) {
        Object value = property.getValue();
        Optional<String> written = written(property);
        // Where the file cannot be read again, a whole number has most likely come through as it was.
        if (written.map(value.toString()::equals).orElse(value instanceof Integer || value instanceof Long)) {
            return;
        }
        String key = property.getName().toString();
        if (KnownKeys.squash(key).matches(".*(" + SECRET + ")")) {
            LOG.warn("{} is written without quotes, and YAML has changed it. Put it in quotes", key);
        } else {
            LOG.warn(
                    "{} is written without quotes, so YAML reads it as {}. Put it in quotes{}",
                    key,
                    value,
                    written.map(text -> ": '" + text + "'").orElse(""));
        }
    }

    private static Optional<String> written(ConfigurationProperty property) {
        Origin origin =
                property.getOrigin() instanceof PropertySourceOrigin source ? source.getOrigin() : property.getOrigin();
        if (!(origin instanceof TextResourceOrigin text)) {
            return Optional.empty();
        }
        Resource file = text.getResource();
        TextResourceOrigin.Location place = text.getLocation();
        try {
            return file == null || place == null
                    ? Optional.empty()
                    : file.getContentAsString(UTF_8)
                            .replace("\uFEFF", "")
                            .lines()
                            .skip(place.getLine())
                            .findFirst()
                            .filter(line -> place.getColumn() < line.codePointCount(0, line.length()))
                            .map(line -> SCALAR.matcher(line.substring(line.offsetByCodePoints(0, place.getColumn()))))
                            .filter(Matcher::lookingAt)
                            .map(scalar -> scalar.group(1));
        } catch (IOException | IllegalStateException unreadable) {
            return Optional.empty();
        }
    }
}
