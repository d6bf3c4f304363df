package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.schema.SchemaException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** A key or value in Confluent's wire format, whose schema id is either in front of it or in a header. */
public final class Frame {

    private static final int MAX_MESSAGE_DEPTH = 100;

    private final Part part;

    private final SchemaId id;

    private final byte[] data;

    private final byte @Nullable [] header;

    private Frame(Part part, byte[] data, byte @Nullable [] header) {
        this.part = part;
        this.data = data;
        this.header = header;
        this.id = parseId(header != null ? header : data);
    }

    /** Reads the id as Confluent's deserializers do: from the last header if it has a value, else from the prefix. */
    public static Frame read(Part part, Headers headers, byte[] data) {
        Header header = headers.lastHeader(part.header());
        return new Frame(part, data, header == null ? null : header.value());
    }

    /** The body with an id in front. */
    public static byte[] prefixed(SchemaId id, byte[] body) {
        return join(id, body, 0, 0).array();
    }

    public SchemaId id() {
        return id;
    }

    /** Whether other data could begin like this by chance, as a binary number does. A header or a GUID cannot. */
    public boolean mayBeChance() {
        return header == null && id instanceof SchemaId.Numeric;
    }

    /** What follows an id in front, without a copy. */
    ByteBuffer afterPrefix() {
        return ByteBuffer.wrap(data).position(id.length());
    }

    /** The body of an Avro or JSON record. */
    public byte[] body() {
        return header != null ? data : Arrays.copyOfRange(data, id.length(), data.length);
    }

    /** A Protobuf record's message: its position in the file, then in each message that encloses it. */
    public List<Integer> messageIndexes() {
        return messageIndexes(ByteBuffer.wrap(header != null ? header : data).position(id.length()));
    }

    /** Leaves the buffer at the first byte after them. */
    List<Integer> messageIndexes(ByteBuffer indexes) {
        try {
            int count = Varints.zigzag(indexes);
            if (count == 0) {
                return List.of(0);
            }
            if (count < 0 || count > MAX_MESSAGE_DEPTH) {
                throw new BufferUnderflowException();
            }
            List<Integer> path = new ArrayList<>();
            while (path.size() < count) {
                path.add(Varints.zigzag(indexes));
            }
            return path;
        } catch (BufferUnderflowException | IllegalArgumentException ex) {
            throw new SchemaException("The " + part + "'s Protobuf message indexes are cut short or malformed.", null);
        }
    }

    /**
     * The same data under another id, with the body and any message indexes untouched. An id in a
     * header stays there, unless a GUID must become a number: a registry without GUIDs has readers
     * that only know the prefix.
     */
    public byte[] withId(SchemaId other, Headers headers) {
        if (header == null) {
            return join(other, data, id.length(), 0).array();
        }
        if (id instanceof SchemaId.Guid && other instanceof SchemaId.Numeric) {
            headers.remove(part.header());
            return join(other, header, id.length(), data.length).put(data).array();
        }
        replaceHeader(headers, join(other, header, id.length(), 0).array());
        return data;
    }

    private void replaceHeader(Headers headers, byte[] value) {
        // Headers can only be appended, so keeping their order means adding them all again.
        Header replaced = headers.lastHeader(part.header());
        Header[] all = headers.toArray();
        for (Header each : all) {
            headers.remove(each.key());
        }
        for (Header each : all) {
            if (each == replaced) {
                headers.add(each.key(), value);
            } else {
                headers.add(each);
            }
        }
    }

    private static ByteBuffer join(SchemaId id, byte[] rest, int from, int spare) {
        ByteBuffer joined = ByteBuffer.allocate(id.length() + rest.length - from + spare);
        id.writeTo(joined);
        return joined.put(rest, from, rest.length - from);
    }

    private SchemaId parseId(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        if (bytes.length >= SchemaId.Numeric.LENGTH && bytes[0] == SchemaId.Numeric.MAGIC) {
            return new SchemaId.Numeric(buffer.getInt(1));
        }
        if (bytes.length >= SchemaId.Guid.LENGTH && bytes[0] == SchemaId.Guid.MAGIC) {
            return new SchemaId.Guid(new UUID(buffer.getLong(1), buffer.getLong(1 + Long.BYTES)));
        }
        String holder = header != null ? "header " + part.header() : part.toString();
        String found = bytes.length == 0
                ? "it is empty"
                : bytes[0] == SchemaId.Numeric.MAGIC || bytes[0] == SchemaId.Guid.MAGIC
                        ? "it ends inside the schema id"
                        : "its first byte is 0x%02x, not a magic byte".formatted(bytes[0]);
        throw new SchemaException("The " + holder + " has no schema frame: " + found + ".", null);
    }
}
