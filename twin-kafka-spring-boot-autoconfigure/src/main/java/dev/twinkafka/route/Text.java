package dev.twinkafka.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads parts of a record as text. */
final class Text {

    private Text() {}

    /** Null where the bytes are absent or are not UTF-8. */
    static @Nullable String of(byte @Nullable [] bytes) {
        try {
            return bytes == null
                    ? null
                    : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException binary) {
            return null;
        }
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
