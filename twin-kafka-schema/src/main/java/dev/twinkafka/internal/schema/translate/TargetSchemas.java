package dev.twinkafka.internal.schema.translate;

import dev.twinkafka.internal.schema.rest.RequestDeniedException;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.internal.schema.wire.SchemaCaches;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaNotFoundException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds and registers schemas in the target's registry, and registers none twice. */
final class TargetSchemas {

    private static final Logger LOG = LoggerFactory.getLogger(TargetSchemas.class);

    private static final int VERSIONS_SEARCHED = 100;

    private final RestRegistryClient registry;

    private final BoundedCache<Registration, Integer> registered;

    TargetSchemas(RestRegistryClient registry) {
        this.registry = registry;
        this.registered = SchemaCaches.bounded(
                registry.settings().cacheBytes(),
                registry.settings().cacheTtl(),
                (registration, id) -> SchemaCaches.bytesOf(registration.schema()));
    }

    /** A look-up misses a schema that the registry changed as it stored it, so the newest versions are read too. */
    Optional<RegisteredSchema> find(String subject, SchemaDefinition schema) {
        return registry.lookUp(subject, schema).or(() -> search(subject, schema));
    }

    /** @param name what the log calls the schema */
    RegisteredSchema register(String subject, SchemaDefinition schema, String name) {
        Registration registration = new Registration(subject, schema);
        if (registered.getIfPresent(registration) == null) {
            int id = registry.register(subject, schema);
            registered.put(registration, id);
            LOG.info("Registered {} in {} under subject '{}', as id {}", name, registry, subject, id);
        }
        // Only the stored form has the version, the GUID and any rules that the registry added.
        return find(subject, schema).orElseThrow(() -> notYetVisible(subject));
    }

    RegistryUnavailableException notYetVisible(String subject) {
        return new RegistryUnavailableException(
                "The version just registered under subject '" + subject + "' does not show in " + registry + " yet.",
                null);
    }

    @Override
    public String toString() {
        return registry.toString();
    }

    private Optional<RegisteredSchema> search(String subject, SchemaDefinition schema) {
        Integer id = registered.getIfPresent(new Registration(subject, schema));
        try {
            List<Integer> versions = registry.versions(subject, false);
            for (int i = versions.size() - 1; i >= Math.max(0, versions.size() - VERSIONS_SEARCHED); i--) {
                RegisteredSchema stored = registry.version(subject, versions.get(i));
                if (Objects.equals(stored.id(), id) || PortableSchemas.isStoredForm(stored.definition(), schema)) {
                    return Optional.of(stored);
                }
            }
        } catch (RequestDeniedException denied) {
            LOG.debug("{} A look-up's miss is believed", denied.getMessage());
        } catch (SchemaNotFoundException ex) {
            throw new RegistryUnavailableException(ex.getMessage() + " It listed that version a moment ago.", null);
        }
        return Optional.empty();
    }

    private record Registration(String subject, SchemaDefinition schema) {}
}
