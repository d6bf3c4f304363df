package dev.twinkafka.internal.schema;

import dev.twinkafka.schema.RegistryUnavailableException;

/** An outage that is known to be of one cluster's registry. */
public final class RegistryOutage extends RegistryUnavailableException {

    private static final long serialVersionUID = 1L;

    private final String cluster;

    public RegistryOutage(String cluster, String message) {
        super(message, null);
        this.cluster = cluster;
    }

    /** The alias of the cluster that the registry belongs to. */
    public String cluster() {
        return cluster;
    }
}
