package dev.twinkafka.schema.translate;

import dev.twinkafka.Internal;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.rest.RestRegistryClient;
import java.util.function.UnaryOperator;

/** Makes a schema, its references and its earlier versions available in the target's registry. */
@Internal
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
            RegisteredSchema schema, Carriage.Placement placement, UnaryOperator<String> referenceSubjects) {
        return new Carriage(source, target, register, referenceSubjects).carry(schema, placement);
    }
}
