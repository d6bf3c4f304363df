package dev.twinkafka.internal.config;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.types.Password;

/** The secrets in some client settings, so that they can be kept out of text that people read. */
public final class Secrets {

    private static final Pattern SECRET_KEY =
            Pattern.compile("(?i).*(password|secret|user\\.info|token|keystore\\.key|passphrase|secretAccessKey)");

    private static final Pattern USER_INFO = Pattern.compile("(?<=://)[^/@\\s]+(?=@)");

    private static final String MASK = "[hidden]";

    private static final int MAX_LENGTH = 500;

    private final List<String> longestFirst;

    private Secrets(List<String> longestFirst) {
        this.longestFirst = longestFirst;
    }

    /** Whether a client setting of this name holds one. */
    public static boolean isSecret(String key) {
        return key.endsWith(Jaas.KEY) || SECRET_KEY.matcher(key).matches();
    }

    public static Secrets in(List<? extends Map<String, ?>> settings) {
        Set<String> found = new HashSet<>();
        settings.forEach(map -> collect(map, found));
        return new Secrets(found.stream()
                .filter(secret -> !secret.isBlank())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList());
    }

    private static void collect(Map<String, ?> settings, Set<String> found) {
        settings.forEach((key, value) -> {
            String text = value instanceof Password password ? password.value() : String.valueOf(value);
            if (key.endsWith(Jaas.KEY)) {
                found.add(text);
                Jaas.options(text).ifPresent(options -> collect(options, found));
            } else if (SECRET_KEY.matcher(key).matches()) {
                found.add(text);
                if (key.endsWith("user.info")) {
                    found.add(text.substring(text.indexOf(':') + 1));
                }
            }
        });
    }

    /** An error and its causes as one bounded line. */
    public String describe(Throwable error) {
        StringBuilder line = new StringBuilder();
        for (Throwable cause : causes(error)) {
            String message = cause.getMessage();
            boolean onlyWraps = cause.getCause() != null
                    && (message == null || message.equals(cause.getCause().toString()));
            if (!onlyWraps && (message == null || line.indexOf(message) < 0)) {
                line.append(line.isEmpty() ? "" : "; ")
                        .append(cause.getClass().getSimpleName())
                        .append(message == null ? "" : ": " + message);
            }
        }
        String text = line.toString();
        for (String secret : longestFirst) {
            text = text.replace(secret, MASK);
        }
        text = USER_INFO.matcher(text).replaceAll(MASK).replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
        return text.length() <= MAX_LENGTH ? text : text.substring(0, MAX_LENGTH - 3) + "...";
    }

    /** The error, then its causes; bounded, since causes can form a circle. */
    public static List<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .toList();
    }
}
