package dev.twinkafka.internal.schema.codec;

import java.util.regex.Pattern;

/** Names a place in a value without giving away what the value holds. */
final class Places {

    /** Stands for a map's key, which is data. */
    static final String ANY_KEY = "*";

    private static final Pattern FIELD_NAME = Pattern.compile("[A-Za-z_][A-Za-z_-]{0,39}\\d{0,2}");

    private Places() {}

    /** A name that no schema declares is shown only if it reads like a field's, and not like an id or an address. */
    static String undeclared(String name) {
        return FIELD_NAME.matcher(name).matches() ? name : ANY_KEY;
    }
}
