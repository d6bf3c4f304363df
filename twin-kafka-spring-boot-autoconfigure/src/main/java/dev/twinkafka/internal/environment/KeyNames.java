package dev.twinkafka.internal.environment;

import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Takes Boot's property names apart. */
public final class KeyNames {

    private KeyNames() {}

    /** What follows the first elements. Boot's own {@code subName} throws for some names of more than six elements. */
    public static String below(ConfigurationPropertyName name, int depth) {
        return name.toString().substring(name.chop(depth).toString().length()).replaceFirst("^\\.", "");
    }
}
