package dev.twinkafka.internal.actuate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** Shows the switchover, and lets an operator who is granted unrestricted access begin a move. */
@Endpoint(id = "switchover", defaultAccess = Access.READ_ONLY)
public final class SwitchoverEndpoint {

    /** The state. */
    public record Descriptor(@JsonUnwrapped Switchover.Status status) implements OperationResponseBody {}

    /** What became of a move. */
    public record ResultDescriptor(@JsonUnwrapped Switchover.Result result) implements OperationResponseBody {}

    private final ApplicationSwitchover switchover;

    public SwitchoverEndpoint(ApplicationSwitchover switchover) {
        this.switchover = switchover;
    }

    @ReadOperation
    public Descriptor status() {
        return new Descriptor(switchover.status());
    }

    /**
     * Answers once the move has an outcome.
     *
     * @param name one, or several with commas between them; null for the application's own
     */
    @WriteOperation
    @SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by this Nullable.
    public ResultDescriptor move(
            String to,
            @org.springframework.lang.Nullable String name,
            @org.springframework.lang.Nullable Boolean dryRun,
            @org.springframework.lang.Nullable Boolean force) {
        try {
            return new ResultDescriptor(switchover
                    .requests()
                    .run(
                            name == null ? List.of() : List.of(name.strip().split("\\s*,\\s*", -1)),
                            to,
                            Boolean.TRUE.equals(dryRun),
                            Boolean.TRUE.equals(force)));
        } catch (WrongRequestException e) {
            String reason = String.valueOf(e.getMessage());
            throw new InvalidEndpointRequestException(reason, reason);
        }
    }
}
