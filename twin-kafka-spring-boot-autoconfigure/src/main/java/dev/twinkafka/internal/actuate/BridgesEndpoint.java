package dev.twinkafka.internal.actuate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** Shows the routes, and lets an operator who is granted unrestricted access pause, resume and replay them. */
@Endpoint(id = "bridges", defaultAccess = Access.READ_ONLY)
public final class BridgesEndpoint {

    /** Every route, by id. */
    public record Descriptor(Map<String, RouteStatus> routes) implements OperationResponseBody {}

    /** One route. */
    public record RouteDescriptor(@JsonUnwrapped RouteStatus status) implements OperationResponseBody {}

    /**
     * A route's latest replay.
     *
     * @param started false if this instance has begun none
     */
    public record ReplayDescriptor(
            boolean started, @JsonUnwrapped RouteStatus.ReplayStatus progress) implements OperationResponseBody {}

    private final Bridges bridges;

    public BridgesEndpoint(Bridges bridges) {
        this.bridges = bridges;
    }

    @ReadOperation
    public Descriptor routes() {
        Map<String, RouteStatus> routes = new LinkedHashMap<>();
        bridges.statuses().forEach(status -> routes.put(status.id(), status));
        return new Descriptor(routes);
    }

    @ReadOperation
    public @Nullable RouteDescriptor route(@Selector String id) {
        try {
            return new RouteDescriptor(bridges.status(id));
        } catch (NoSuchElementException notFound) {
            return null;
        }
    }

    @ReadOperation
    public @Nullable ReplayDescriptor progress(@Selector String id, @Selector String action) {
        RouteDescriptor route = action.equals("replay") ? route(id) : null;
        if (route == null) {
            return null;
        }
        RouteStatus.ReplayStatus replay = route.status().replay();
        return new ReplayDescriptor(
                replay != null, replay != null ? replay : new RouteStatus.ReplayStatus(false, 0, null, 0));
    }

    @WriteOperation
    public RouteDescriptor steer(@Selector String id, @Selector String action) {
        try {
            switch (action) {
                case "pause" -> bridges.pause(id);
                case "resume" -> bridges.resume(id);
                case "replay" -> bridges.replay(id);
                default -> throw new NoSuchElementException("The actions are pause, resume and replay");
            }
            return new RouteDescriptor(bridges.status(id));
        } catch (NoSuchElementException | IllegalStateException e) {
            String reason = String.valueOf(e.getMessage());
            throw new InvalidEndpointRequestException(reason, reason);
        }
    }
}
