package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.route.Route;
import java.util.List;

/**
 * What a route shares with the others that started with it.
 *
 * @param routes all of the application's
 */
record Surroundings(ClusterPair clusters, List<Route> routes, JobScheduler scheduler) {}
