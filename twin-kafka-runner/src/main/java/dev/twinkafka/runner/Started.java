package dev.twinkafka.runner;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.DryRun;
import dev.twinkafka.internal.operations.Orders;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.Rehearsal;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.Census;
import java.util.List;
import java.util.Optional;
import org.springframework.context.ApplicationContext;

/** The application that a command runs in. Its routes are declared, and not running. */
record Started(ApplicationContext context) {

    BridgeEngine engine() {
        return context.getBean(BridgeEngine.class);
    }

    Clusters clusters() {
        return context.getBean(Clusters.class);
    }

    Schemas schemas() {
        return context.getBean(Schemas.class);
    }

    Optional<DryRun> rehearse(Census.Once census) {
        return Rehearsal.of(clusters(), routes(), false, census);
    }

    List<Route> routes() {
        return engine().routes();
    }

    Cluster sourceOf(Route route) {
        return clusters().get(route.from());
    }

    Orders orders(String route) {
        return new Orders(route(route), sourceOf(route(route)), user(), Orders.TIMEOUT);
    }

    Route route(String id) {
        if (routes().stream().map(Route::id).noneMatch(id::equals)
                && engine().declare().stream().map(Route::id).anyMatch(id::equals)) {
            throw new WrongRequestException(
                    "The route " + Printable.quoted(id) + " has ended, since a cluster was retired.");
        }
        return routes().stream()
                .filter(route -> route.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new WrongRequestException("There is no route " + Printable.quoted(id)
                        + ". The routes are "
                        + Printable.list(routes().stream().map(Route::id).toList(), ", ", 20) + "."));
    }

    /** Whom an order or a retirement is recorded under. */
    static String user() {
        return System.getProperty("user.name", "someone");
    }
}
