package dev.twinkafka.internal.schema.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.schema.SchemaException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import tools.jackson.core.JsonGenerator;

/**
 * Reads an Avro body as plain JSON. Avro's own readers allocate whatever length a body claims, so this
 * walks it instead, and believes a length only as far as there are bytes left.
 */
final class AvroToJson {

    static final int MAX_DEPTH = 200;

    /** Nulls and empty records take no bytes, so the body's length alone does not bound their number. */
    private static final int SPARE_ITEMS = 10_000;

    private final BinaryDecoder in;

    private final JsonGenerator out;

    private long itemsLeft;

    private AvroToJson(byte[] body, JsonGenerator out) {
        this.in = DecoderFactory.get().binaryDecoder(body, null);
        this.out = out;
        this.itemsLeft = (long) body.length + SPARE_ITEMS;
    }

    static byte[] convert(Schema schema, byte[] body, ValueMemory memory) {
        try (ValueMemory.Text json = memory.newText();
                JsonGenerator out = Json.MAPPER.createGenerator(json)) {
            AvroToJson reader = new AvroToJson(body, out);
            reader.value(schema, 0);
            if (!reader.in.isEnd()) {
                throw malformed("has bytes left over, so it was written with another schema");
            }
            out.flush();
            return json.toByteArray();
        } catch (EOFException ex) {
            throw malformed("is cut short");
        } catch (CharacterCodingException ex) {
            throw malformed("has a string that is not UTF-8");
        } catch (DateTimeException | ArithmeticException ex) {
            throw malformed("has a date, time or decimal that is out of its type's range");
        } catch (IOException | AvroRuntimeException ex) {
            throw malformed("is malformed");
        }
    }

    private void value(Schema schema, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw malformed("nests more than " + MAX_DEPTH + " levels deep");
        }
        switch (schema.getType()) {
            case NULL -> out.writeNull();
            case BOOLEAN -> out.writeBoolean(in.readBoolean());
            case INT -> whole(schema, in.readInt());
            case LONG -> whole(schema, in.readLong());
            case FLOAT -> out.writeNumber(in.readFloat());
            case DOUBLE -> out.writeNumber(in.readDouble());
            case STRING -> out.writeString(string());
            case BYTES -> binary(schema, bytes(in.readLong()));
            case FIXED -> binary(schema, bytes(schema.getFixedSize()));
            case ENUM -> out.writeString(pick(schema.getEnumSymbols(), "an enum symbol"));
            case UNION -> value(pick(schema.getTypes(), "a union branch"), depth);
            case RECORD -> record(schema, depth + 1);
            case ARRAY -> array(schema.getElementType(), depth + 1);
            case MAP -> map(schema.getValueType(), depth + 1);
        }
    }

    private void record(Schema schema, int depth) throws IOException {
        out.writeStartObject();
        for (Schema.Field field : schema.getFields()) {
            out.writeName(field.name());
            value(field.schema(), depth);
        }
        out.writeEndObject();
    }

    private void array(Schema items, int depth) throws IOException {
        out.writeStartArray();
        for (long left = nextBlock(); left > 0; left = left > 1 ? left - 1 : nextBlock()) {
            value(items, depth);
        }
        out.writeEndArray();
    }

    private void map(Schema values, int depth) throws IOException {
        out.writeStartObject();
        for (long left = nextBlock(); left > 0; left = left > 1 ? left - 1 : nextBlock()) {
            out.writeName(string());
            value(values, depth);
        }
        out.writeEndObject();
    }

    /** The number of items in a collection's next block. A negative count is followed by the block's size. */
    private long nextBlock() throws IOException {
        long count = in.readLong();
        if (count < 0) {
            in.readLong();
            count = -count;
        }
        if (count < 0 || count > itemsLeft) {
            throw malformed("claims more items than it could hold");
        }
        itemsLeft -= count;
        return count;
    }

    private void whole(Schema schema, long value) {
        String text = LogicalText.format(schema, value);
        if (text != null) {
            out.writeString(text);
        } else {
            out.writeNumber(value);
        }
    }

    private void binary(Schema schema, byte[] value) {
        String text = LogicalText.format(schema, value);
        out.writeString(text != null ? text : Base64.getEncoder().encodeToString(value));
    }

    private String string() throws IOException {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes(in.readLong()))).toString();
    }

    private byte[] bytes(long length) throws IOException {
        int left = in.inputStream().available();
        if (length < 0 || length > left) {
            throw malformed("is cut short: it claims a length that its last " + left + " bytes cannot hold");
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }

    private <T> T pick(List<T> choices, String what) throws IOException {
        int index = in.readInt();
        if (index < 0 || index >= choices.size()) {
            throw malformed("has " + what + " that the schema lacks");
        }
        return choices.get(index);
    }

    private static SchemaException malformed(String fault) {
        return new SchemaException("The Avro body " + fault + ".", null);
    }
}
