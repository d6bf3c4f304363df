package dev.twinkafka.internal.autoconfigure.properties;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/** The keys that a record type binds, for telling a user which one they meant. */
public final class KnownKeys {

    private KnownKeys() {}

    public static List<String> of(Class<?> type) {
        return of(type, component -> true);
    }

    /** Those that take text, or a list of it. */
    static List<String> ofText(Class<?> type) {
        return of(
                type,
                component -> component.getType() == String.class
                        || ResolvableType.forType(component.getGenericType()).resolveGeneric(0) == String.class);
    }

    private static List<String> of(Class<?> type, Predicate<RecordComponent> wanted) {
        List<String> keys = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            String name = DataObjectPropertyName.toDashedForm(component.getName());
            if (component.getType().isRecord()) {
                of(component.getType(), wanted).forEach(nested -> keys.add(name + "." + nested));
            } else if (wanted.test(component)) {
                keys.add(name);
            }
        }
        return keys;
    }

    /** A name as Spring's relaxed binding compares it, with the dots gone too. */
    public static String squash(CharSequence name) {
        return name.toString().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    public static String adviceFor(String unknown, Collection<String> known) {
        String wanted = squash(unknown);
        return known.stream()
                .filter(key -> distance(wanted, squash(key)) <= Math.max(2, wanted.length() / 4))
                .min(Comparator.comparingInt(key -> distance(wanted, squash(key))))
                .map(key -> "Did you mean '" + key + "'?")
                .orElse("Remove it, or use one of: " + String.join(", ", known) + ".");
    }

    private static int distance(String one, String other) {
        int[] previous = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 1; i <= one.length(); i++) {
            int[] current = new int[other.length() + 1];
            current[0] = i;
            for (int j = 1; j <= other.length(); j++) {
                current[j] = Math.min(
                        Math.min(current[j - 1], previous[j]) + 1,
                        previous[j - 1] + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1));
            }
            previous = current;
        }
        return previous[other.length()];
    }
}
