package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaRegistryClient;
import java.nio.ByteBuffer;
import java.util.UUID;

/** A schema's name on the wire: a magic byte, then a four-byte id or a sixteen-byte GUID. */
public sealed interface SchemaId {

    /** Its length on the wire. */
    int length();

    void writeTo(ByteBuffer buffer);

    /** @param subject picks the context of a numeric id */
    RegisteredSchema fetch(SchemaRegistryClient registry, String subject);

    /** An id that one registry counted out. */
    record Numeric(int id) implements SchemaId {

        static final byte MAGIC = 0;

        static final int LENGTH = 5;

        @Override
        public int length() {
            return LENGTH;
        }

        @Override
        public void writeTo(ByteBuffer buffer) {
            buffer.put(MAGIC).putInt(id);
        }

        @Override
        public RegisteredSchema fetch(SchemaRegistryClient registry, String subject) {
            return registry.schemaById(id, subject);
        }

        @Override
        public String toString() {
            return "id " + id;
        }
    }

    /** An id derived from the schema's content. */
    record Guid(UUID guid) implements SchemaId {

        static final byte MAGIC = 1;

        static final int LENGTH = 17;

        @Override
        public int length() {
            return LENGTH;
        }

        @Override
        public void writeTo(ByteBuffer buffer) {
            buffer.put(MAGIC).putLong(guid.getMostSignificantBits()).putLong(guid.getLeastSignificantBits());
        }

        @Override
        public RegisteredSchema fetch(SchemaRegistryClient registry, String subject) {
            return registry.schemaByGuid(guid);
        }

        @Override
        public String toString() {
            return "GUID " + guid;
        }
    }
}
