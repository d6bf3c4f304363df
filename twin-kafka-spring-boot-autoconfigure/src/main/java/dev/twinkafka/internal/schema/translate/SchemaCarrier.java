package dev.twinkafka.internal.schema.translate;

import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.schema.RegisteredSchema;
import java.util.function.UnaryOperator;

/** Makes a schema, its references and its earlier versions available in the target's registry. */
public final class SchemaCarrier {

    private final SourceSchemas source;

    private final TargetSchemas target;

    private final boolean register;

    /** @param register false to only look schemas up */
    public SchemaCarrier(RestRegistryClient source, RestRegistryClient target, boolean register) {
        this.source = new SourceSchemas(source);
        this.target = new TargetSchemas(target);
        this.register = register;
    }

    SourceSchemas source() {
        return source;
    }

    /** Returns the schema as the target holds it. */
    RegisteredSchema carry(
            RegisteredSchema schema, SchemaCopy.Placement placement, UnaryOperator<String> referenceSubjects) {
        return new SchemaCopy(source, target, register, referenceSubjects).carry(schema, placement);
    }
}
