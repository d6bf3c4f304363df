package dev.twinkafka.migrations;

import dev.twinkafka.migrations.services.Unfix;
import dev.twinkafka.switchover.ListenerForm;
import java.nio.file.Path;
import java.util.List;

/**
 * What one run is to do.
 *
 * @param shapes of the old cluster and of the new one
 * @param faults at least so many, and so many moves, before the old cluster is retired
 * @param incidents each at least once
 * @param forms listeners that the draw must have
 * @param repository where the runner and the old broker have been built
 */
record Plan(
        long seed,
        List<Site.Shape> shapes,
        int faults,
        int moves,
        List<Incident> incidents,
        List<ListenerForm> forms,
        List<Unfix> unfixed,
        Path repository) {}
