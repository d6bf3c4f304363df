package dev.twinkafka.internal.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads parts of a record as text. */
public final class Text {

    /** What Java puts in place of bytes that are not UTF-8. */
    private static final char REPLACEMENT = '\uFFFD';

    private Text() {}

    /** Null where the bytes are absent or are not UTF-8. */
    public static @Nullable String of(byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        // A strict decoder would hold the text a second time, at two bytes a character.
        String text = new String(bytes, UTF_8);
        return text.indexOf(REPLACEMENT) < 0 || Arrays.equals(text.getBytes(UTF_8), bytes) ? text : null;
    }

    /** The last header of that name, in any case. */
    static @Nullable String ofHeader(Iterable<Header> headers, String name) {
        byte[] value = null;
        for (Header header : headers) {
            if (header.key().equalsIgnoreCase(name)) {
                value = header.value();
            }
        }
        return of(value);
    }
}
