package dev.twinkafka.runner;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.config.PropertyFile;
import dev.twinkafka.internal.support.Printable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries of an {@code mm2.properties}, looked up as MirrorMaker 2 does. It remembers which were asked for. */
final class MirrorMakerProperties {

    private final String location;
    private final Map<String, String> values;
    private final Set<String> honoured = new HashSet<>();

    MirrorMakerProperties(PropertyFile file) {
        this.location = file.location();
        this.values = file.values();
    }

    Set<String> keys() {
        return values.keySet();
    }

    /** The first of these keys that is set. All of them count as honoured. */
    Optional<String> first(String... keys) {
        honoured.addAll(List.of(keys));
        return Stream.of(keys).map(values::get).filter(Objects::nonNull).findFirst();
    }

    /** A connector's setting: the flow's own, else the one for all flows. */
    Optional<String> ofFlow(String flow, String key) {
        return first(flow + "." + key, key);
    }

    /** The key that gives a flow that setting, for a message. */
    String keyOf(String flow, String key) {
        return values.containsKey(flow + "." + key) ? flow + "." + key : key;
    }

    boolean flag(String flow, String key, boolean otherwise) {
        return flag(keyOf(flow, key), ofFlow(flow, key).orElse(Boolean.toString(otherwise)));
    }

    boolean flag(String key, String value) {
        if (!value.matches("(?i)true|false")) {
            throw wrong(key, value, "it is neither true nor false", "Set it to one of these.");
        }
        return Boolean.parseBoolean(value);
    }

    /** A list of regexes. MirrorMaker splits it at every comma.  */
    List<String> regexes(String flow, String key, @Nullable String formerKey, String otherwise) {
        String used = formerKey != null && ofFlow(flow, key).isEmpty() ? formerKey : key;
        List<String> entries = split(ofFlow(flow, used).orElse(otherwise));
        for (String entry : entries) {
            try {
                Pattern.compile(entry);
            } catch (PatternSyntaxException e) {
                throw wrong(
                        keyOf(flow, used),
                        entry,
                        "it is not a regular expression (" + e.getDescription() + ")",
                        "Write a Java regex with no comma in it, such as orders\\\\..*");
            }
        }
        return entries;
    }

    static List<String> split(String list) {
        return Stream.of(list.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    /** The entries below a prefix that a reader takes, without the prefix. */
    Map<String, String> take(String prefix, BiPredicate<String, String> wanted) {
        Map<String, String> taken = new TreeMap<>();
        values.forEach((key, value) -> {
            if (key.startsWith(prefix) && wanted.test(key.substring(prefix.length()), value)) {
                honoured.add(key);
                taken.put(key.substring(prefix.length()), value);
            }
        });
        return taken;
    }

    List<String> unhonoured() {
        return values.keySet().stream().filter(key -> !honoured.contains(key)).toList();
    }

    InvalidSettingException wrong(String key, @Nullable String value, String reason, String fix) {
        return InvalidSettingException.of(key, value == null ? null : Printable.of(value, 200), reason, fix)
                .in(location);
    }
}
