package dev.twinkafka.internal.schema.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.config.InvalidSettingException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * One address of a registry or a token service.
 *
 * @param base the URL without user info or a final slash, which is safe to show
 * @param userInfo the {@code user:password} that the URL held
 */
record Endpoint(String base, @Nullable String userInfo) {

    // URI would refuse a host with an underscore, and a password that was not percent-encoded.
    private static final Pattern URL = Pattern.compile("(?i)(https?://)(?:(.*)@)?([^@/?#\\s]+[^@#\\s]*?)/*");

    private static final Pattern UNDERSCORE_HOST = Pattern.compile("(?i)https?://[^:/]*_[^:/]*(:\\d+)?(/.*)?");

    /** The error for a URL that Confluent's serializers take, and Java's HTTP client does not. */
    static Optional<InvalidSettingException> unsupported(String key, String url) {
        String shown = url.strip().replaceFirst("://.*@", "://");
        if (shown.startsWith("mock://")) {
            return Optional.of(InvalidSettingException.of(
                    key,
                    shown,
                    "a mock registry exists only inside Confluent's serializers",
                    "For twin-kafka's schema features, give an HTTP URL; in a test, that of a LocalRegistry."));
        }
        return UNDERSCORE_HOST.matcher(shown).matches()
                ? Optional.of(InvalidSettingException.of(
                        key,
                        shown,
                        "Java's HTTP client refuses a host name with an underscore",
                        "For twin-kafka's schema features, give the host another name, or use its IP address."))
                : Optional.empty();
    }

    static Endpoint parse(RegistryKeys keys, String name, String url) {
        Matcher parts = URL.matcher(url.strip());
        String fix = "Write it as http://host:port or https://host:port, with a path if there is one.";
        if (!parts.matches()) {
            throw url.contains("@")
                    ? keys.invalidSecret(name, "is not an HTTP URL", fix)
                    : InvalidSettingException.of(keys.fullName(name), url, "that is not an HTTP URL", fix);
        }
        String base = parts.group(1).toLowerCase(Locale.ROOT) + parts.group(3);
        try {
            if (new URI(base).parseServerAuthority().getPort() > 65_535) {
                throw new URISyntaxException(base, "Port out of range");
            }
        } catch (URISyntaxException ex) {
            throw InvalidSettingException.of(
                    keys.fullName(name), base, ex.getReason().toLowerCase(Locale.ROOT), fix);
        }
        try {
            return new Endpoint(base, parts.group(2) == null ? null : StringUtils.uriDecode(parts.group(2), UTF_8));
        } catch (IllegalArgumentException ex) {
            throw keys.invalidSecret(name, "has a % in its user info that starts no escape", "Write it as %25.");
        }
    }

    @Override
    public String toString() {
        return base;
    }
}
