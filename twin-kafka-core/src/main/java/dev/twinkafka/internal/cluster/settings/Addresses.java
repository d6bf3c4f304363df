package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** The value of {@code bootstrap.servers}. */
public final class Addresses {

    public static final String KEY = "bootstrap.servers";

    private static final Pattern ADDRESS = Pattern.compile("(?:([\\w-]+)://)?(\\[[\\w:.%]+]|[\\w.:%-]+):(\\d{1,5})/?");

    private Addresses() {}

    /** The addresses in a client's settings, in whichever form Kafka takes them. */
    public static List<String> in(Map<String, ?> settings) {
        return entries(settings.get(KEY)).stream()
                .map(entry -> {
                    Matcher address = ADDRESS.matcher(entry);
                    return address.matches() ? address.group(2) + ":" + address.group(3) : entry;
                })
                .toList();
    }

    /** Whether every address is this machine's, judged without a name look-up. */
    public static boolean areLoopback(List<String> addresses) {
        return addresses.stream()
                .map(Addresses::host)
                .allMatch(host -> host.matches("(?i)localhost|127(\\.\\d+){3}|::1"));
    }

    /** Checks the form of each address. */
    public static void check(String key, @Nullable Object value) {
        List<String> entries = entries(value);
        if (entries.isEmpty()) {
            throw InvalidSettingException.of(key, "", "it names no broker", "Give one or more addresses as host:port.");
        }
        for (String entry : entries) {
            Matcher address = ADDRESS.matcher(entry);
            if (!address.matches() || Integer.parseInt(address.group(3)) > 65_535) {
                // A connection string or a URL with a user in it holds a secret.
                String shown = entry.matches(".*[=@].*") ? "(hidden)" : entry;
                throw InvalidSettingException.of(
                        key, shown, "it is not an address", "Give addresses as host:port, separated by commas.");
            }
        }
    }

    /** The security protocols written before the addresses, which Kafka ignores. */
    public static Set<String> protocolPrefixes(@Nullable Object value) {
        return entries(value).stream()
                .filter(entry -> entry.contains("://"))
                .map(entry -> entry.substring(0, entry.indexOf("://")).toUpperCase(Locale.ROOT))
                .filter(SecurityProtocol.names()::contains)
                .collect(Collectors.toSet());
    }

    public static String host(String address) {
        return address.substring(0, Math.max(0, address.lastIndexOf(':'))).replaceAll("[\\[\\]]", "");
    }

    public static int port(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    private static List<String> entries(@Nullable Object value) {
        Collection<?> parts = value instanceof Collection<?> list ? list : value == null ? List.of() : List.of(value);
        return parts.stream()
                .flatMap(part -> Arrays.stream(part.toString().split(",")))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }
}
