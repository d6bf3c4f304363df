package dev.twinkafka.internal.schema.codec;

import java.io.IOException;
import org.apache.avro.AvroTypeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.ResolvingDecoder;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.jspecify.annotations.Nullable;

/** Avro's writers and readers, made to name the field that failed. Their own messages quote its value. */
final class AvroFields {

    private AvroFields() {}

    static DatumWriter<@Nullable Object> genericWriter(Schema schema, GenericData model) {
        return new GenericDatumWriter<@Nullable Object>(schema, model) {
            @Override
            protected void writeField(Object record, Schema.Field field, Encoder out, Object state) throws IOException {
                at(field, () -> super.writeField(record, field, out, state));
            }
        };
    }

    static DatumWriter<@Nullable Object> specificWriter(Schema schema, SpecificData model) {
        return new SpecificDatumWriter<@Nullable Object>(schema, model) {
            @Override
            protected void writeField(Object record, Schema.Field field, Encoder out, Object state) throws IOException {
                at(field, () -> super.writeField(record, field, out, state));
            }
        };
    }

    static DatumReader<Object> specificReader(Schema written, Schema wanted, SpecificData model) {
        return new SpecificDatumReader<Object>(written, wanted, model) {
            @Override
            protected void readField(Object record, Schema.Field field, Object old, ResolvingDecoder in, Object state)
                    throws IOException {
                at(field, () -> super.readField(record, field, old, in, state));
            }
        };
    }

    /** What went wrong and where, with nothing of the value. */
    static String describe(Exception error) {
        if (error instanceof Mismatch mismatch) {
            return "at $" + mismatch.path() + ", " + mismatch.getMessage();
        }
        // This is how Avro says that two schemas do not resolve, in the names of their types.
        String message = String.valueOf(error.getMessage());
        return error instanceof AvroTypeException && message.startsWith("Found ")
                ? message
                : error.getClass().getSimpleName();
    }

    private static void at(Schema.Field field, Step step) throws IOException {
        try {
            step.run();
        } catch (Mismatch inner) {
            throw inner.under("." + field.name());
        } catch (RuntimeException ex) {
            throw new Mismatch(
                    "." + field.name(), "expected " + JsonToAvro.describe(field.schema()) + " (" + describe(ex) + ")");
        }
    }

    private interface Step {

        void run() throws IOException;
    }
}
