package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The entries of an {@code mm2.properties}, looked up as MirrorMaker 2 does. */
final class MirrorMakerProperties {

    private final String location;
    private final Map<String, String> values;
    private final MirrorMakerVariables variables;

    MirrorMakerProperties(String location, Map<String, String> values, MirrorMakerVariables variables) {
        this.location = location;
        this.values = values;
        this.variables = variables;
    }

    Set<String> keys() {
        return values.keySet();
    }

    /** The first of these keys that is set, or else the last. */
    String keyAmong(String... keys) {
        return Stream.of(keys).filter(values::containsKey).findFirst().orElse(keys[keys.length - 1]);
    }

    /** The value of the first of these keys that is set. */
    Optional<String> first(String... keys) {
        String key = keyAmong(keys);
        return Optional.ofNullable(values.get(key))
                .map(value -> variables.expand(key, value).strip());
    }

    /**
     * A flow runs if it has a worker and its connector is on. The worker is also there for heartbeats, and only the
     * connector's setting may have spaces around it or be given for all flows.
     */
    boolean runs(String flow) {
        boolean hasWorker = Boolean.parseBoolean(values.get(flow + ".enabled"))
                || Boolean.parseBoolean(values.getOrDefault(keyOf(flow, "emit.heartbeats.enabled"), "true"));
        return hasWorker
                && ofFlow(flow, "enabled").filter(Boolean::parseBoolean).isPresent();
    }

    /** A connector's setting: the flow's own, else the one for all flows. */
    Optional<String> ofFlow(String flow, String key) {
        return first(flow + "." + key, key);
    }

    /** The key that gives a flow that setting, for a message. */
    String keyOf(String flow, String key) {
        return keyAmong(flow + "." + key, key);
    }

    boolean flag(String flow, String key, boolean otherwise) {
        String value = ofFlow(flow, key).orElse(Boolean.toString(otherwise));
        if (!value.matches("(?i)true|false")) {
            throw wrong(keyOf(flow, key), value, "it is neither true nor false", "Set it to one of these.");
        }
        return Boolean.parseBoolean(value);
    }

    /** Whether a periodic task runs. A negative interval turns it off too. */
    boolean task(String flow, String name, boolean otherwise) {
        return flag(flow, name + ".enabled", otherwise)
                && !ofFlow(flow, name + ".interval.seconds").orElse("").startsWith("-");
    }

    /** A list of regexes. MirrorMaker makes one of it, with a bar for every comma. */
    List<String> regexes(String flow, String key, @Nullable String formerKey, String otherwise) {
        String used = formerKey != null && ofFlow(flow, key).isEmpty() ? formerKey : key;
        List<String> entries = split(ofFlow(flow, used).orElse(otherwise));
        String whole = String.join("|", entries);
        try {
            Pattern.compile(whole);
        } catch (PatternSyntaxException e) {
            throw wrong(
                    keyOf(flow, used),
                    String.join(", ", entries),
                    "it is not a regular expression (" + e.getDescription() + ")",
                    "Write Java regexes with commas between them, such as orders\\\\..*");
        }
        // A bracket, a quote or a flag may reach over a comma.
        return whole.matches("(?s).*([(\\[]|\\\\[Q|]).*") ? List.of(whole) : entries;
    }

    static List<String> split(String list) {
        return List.of(StringUtils.tokenizeToStringArray(list, ","));
    }

    /** The entries below a prefix that a reader takes, without the prefix. They keep their variables. */
    Map<String, String> take(String prefix, Predicate<String> wanted) {
        Map<String, String> taken = new TreeMap<>();
        values.forEach((key, value) -> {
            if (key.startsWith(prefix) && wanted.test(key.substring(prefix.length()))) {
                taken.put(key.substring(prefix.length()), value.strip());
            }
        });
        return taken;
    }

    InvalidSettingException wrong(String key, @Nullable String value, String reason, String fix) {
        return InvalidSettingException.of(key, value == null ? null : Printable.of(value, 200), reason, fix)
                .in(location);
    }
}
