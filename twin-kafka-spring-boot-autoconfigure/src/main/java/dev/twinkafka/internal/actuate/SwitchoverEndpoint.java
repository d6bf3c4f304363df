package dev.twinkafka.internal.actuate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.internal.operations.Usage;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.operations.move.MoveRequests;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** Shows the switchover, and lets an operator who is granted unrestricted access begin a move. */
@Endpoint(id = "switchover", defaultAccess = Access.READ_ONLY)
public final class SwitchoverEndpoint {

    /** The state of the application's own name. */
    public record Descriptor(@JsonUnwrapped Switchover.Status status) implements OperationResponseBody {}

    /** Every name, for an application that has none. */
    public record NamesDescriptor(List<Usage.Name> names) implements OperationResponseBody {}

    /** What became of a move. */
    public record ResultDescriptor(@JsonUnwrapped Switchover.Result result) implements OperationResponseBody {}

    private final @Nullable ApplicationSwitchover switchover;
    private final Supplier<MoveRequests> requests;

    /** @param switchover null where no name is set */
    public SwitchoverEndpoint(@Nullable ApplicationSwitchover switchover, Supplier<MoveRequests> requests) {
        this.switchover = switchover;
        this.requests = requests;
    }

    @ReadOperation
    public OperationResponseBody status() {
        return switchover != null
                ? new Descriptor(switchover.status())
                : new NamesDescriptor(Usage.names(
                        requests.get().routes().get(), requests.get().clusters()));
    }

    /**
     * Answers once the move has an outcome.
     *
     * @param name one, or several with commas between them; null for the application's own
     */
    @WriteOperation
    @SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by this Nullable.
    public ResultDescriptor move(
            SecurityContext security,
            String to,
            @org.springframework.lang.Nullable String name,
            @org.springframework.lang.Nullable Boolean dryRun,
            @org.springframework.lang.Nullable Boolean force) {
        try {
            return new ResultDescriptor(requests.get()
                    .givenBy(Users.of(security, "the switchover endpoint"))
                    .run(
                            name == null ? List.of() : List.of(name.strip().split("\\s*,\\s*", -1)),
                            to,
                            Boolean.TRUE.equals(dryRun),
                            Boolean.TRUE.equals(force)));
        } catch (WrongRequestException e) {
            String reason = String.valueOf(e.getMessage());
            throw new InvalidEndpointRequestException(reason, reason);
        } catch (KafkaException e) {
            return new ResultDescriptor(new Switchover.Result(
                    Switchover.Outcome.INCOMPLETE,
                    to,
                    0,
                    List.of(),
                    List.of(
                            "It could not finish: " + requests.get().clusters().describe(e),
                            "Ask again. If the move was made, the answer is ALREADY_ACTIVE."),
                    List.of(),
                    null));
        }
    }
}
