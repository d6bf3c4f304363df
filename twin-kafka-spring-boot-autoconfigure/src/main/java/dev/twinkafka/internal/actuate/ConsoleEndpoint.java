package dev.twinkafka.internal.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.operations.EstateWatch;
import dev.twinkafka.internal.operations.Orders;
import dev.twinkafka.internal.operations.Overview;
import dev.twinkafka.internal.operations.RecordContent;
import dev.twinkafka.internal.operations.RecordName;
import dev.twinkafka.internal.operations.Reply;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.internal.operations.move.ConsoleRequests;
import dev.twinkafka.internal.operations.move.MoveRequests;
import dev.twinkafka.internal.operations.move.Rehearsal;
import dev.twinkafka.internal.operations.move.Ties;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Printable;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.MimeType;
import org.springframework.util.StringUtils;

/** Serves the console's page and files, and passes its requests on to the same operations that the commands use. */
@WebEndpoint(id = ConsoleEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class ConsoleEndpoint implements SmartInitializingSingleton {

    public static final String ID = "twinkafka";

    private static final String FILES = "META-INF/twin-kafka/console/";
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript;charset=UTF-8", "css", "text/css;charset=UTF-8", "svg", "image/svg+xml");

    /**
     * What the user has allowed, and where the endpoint is.
     *
     * @param path the last element of its path, which the page's own links begin with
     */
    public record Settings(
            String application, boolean actions, boolean moves, boolean showsRecords, Supplier<String> path) {}

    /** What every screen needs. */
    public record State(
            String application,
            boolean actions,
            boolean moves,
            boolean showsRecords,
            @JsonUnwrapped Overview overview) {}

    /** @param thrown what a handler on this instance has lately thrown for it */
    public record ShownRecord(
            @JsonUnwrapped RecordContent content, @Nullable String thrown) {}

    /** Any answer, which the actuator's own mapper then writes whatever the application's is set to. */
    public record Body(@Nullable Object data, @Nullable String error) implements OperationResponseBody {}

    private final Settings settings;
    private final BridgeEngine engine;
    private final Clusters clusters;
    private final EstateWatch watch;
    private final MigrationActions migration;
    private final @Nullable ApplicationSwitchover switchover;

    public ConsoleEndpoint(
            Settings settings,
            BridgeEngine engine,
            Clusters clusters,
            Schemas schemas,
            Supplier<MoveRequests> moves,
            @Nullable ApplicationSwitchover switchover) {
        this.settings = settings;
        this.engine = engine;
        this.clusters = clusters;
        this.watch = new EstateWatch(
                engine,
                clusters,
                schemas,
                census -> Rehearsal.of(clusters, engine.routes(), true, census),
                Ties::of,
                settings.actions());
        this.migration = new MigrationActions(engine, clusters, schemas, watch, moves);
        this.switchover = switchover;
    }

    @Override
    public void afterSingletonsInstantiated() {
        engine.scheduler().schedule("console", watch);
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    public String page() throws IOException {
        return new ClassPathResource(FILES + "index.html", getClass().getClassLoader())
                .getContentAsString(UTF_8)
                .replace("{path}", URLEncoder.encode(settings.path().get(), UTF_8));
    }

    @ReadOperation(produces = "*/*")
    public WebEndpointResponse<byte[]> file(@Selector String name) throws IOException {
        String type = name.matches("[\\w-]+(\\.[a-z]+)+") ? TYPES.get(StringUtils.getFilenameExtension(name)) : null;
        ClassPathResource file = new ClassPathResource(
                FILES + (type == null ? "" : name), getClass().getClassLoader());
        return type != null && file.exists()
                ? new WebEndpointResponse<>(file.getContentAsByteArray(), MimeType.valueOf(type))
                : new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }

    @ReadOperation(produces = "application/json")
    @SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by this Nullable.
    public WebEndpointResponse<Body> read(
            @Selector String api,
            @Selector String what,
            @org.springframework.lang.Nullable String route,
            @org.springframework.lang.Nullable String record,
            @org.springframework.lang.Nullable String name,
            @org.springframework.lang.Nullable String text) {
        if (what.equals("record") && !settings.showsRecords()) {
            return new WebEndpointResponse<>(
                    new Body(null, "Record content is off. Set twin-kafka.console.show-records to true."), 403);
        }
        return answer(() -> switch (api + "/" + what) {
            case "api/state" -> state();
            case "api/route" -> watch.page(route(route));
            case "api/migration" -> migration.page(name);
            case "api/search" -> watch.search(requireNonNullElse(text, ""));
            case "api/dead-letters" -> watch.deadLetters(route(route));
            case "api/record" -> shown(route(route), RecordName.parse(String.valueOf(record)));
            default -> throw new WrongRequestException("There is no such request.");
        });
    }

    private ShownRecord shown(Route route, RecordName name) {
        return new ShownRecord(
                RecordContent.of(route, clusters.get(route.from()), name),
                engine.thrownFor(route.id(), name.toString()));
    }

    private State state() {

        List<Problem> problems = switchover == null ? List.of() : switchover.problems();
        return new State(
                settings.application(),
                settings.actions(),
                settings.moves(),
                settings.showsRecords(),
                watch.overview(problems));
    }

    /**
     * @param records separated by commas
     * @param to a skip's dead-letter topic
     */
    @WriteOperation(produces = "application/json")
    @SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by this Nullable.
    public WebEndpointResponse<Body> act(
            @Selector String api,
            @Selector String what,
            SecurityContext security,
            @org.springframework.lang.Nullable String route,
            @org.springframework.lang.Nullable String records,
            @org.springframework.lang.Nullable String to,
            @org.springframework.lang.Nullable String rate,
            @org.springframework.lang.Nullable Boolean dryRun) {
        Supplier<Orders> orders = () -> new Orders(
                route(route), clusters.get(route(route).from()), Users.of(security, "the console"), Orders.TIMEOUT);
        try {
            return answer(() -> switch (api + "/" + what) {
                case "api/pause" -> orders.get().pause();
                case "api/resume" -> orders.get().resume();
                case "api/throttle" -> orders.get().throttle(String.valueOf(rate));
                case "api/skip" ->
                    orders.get()
                            .skip(
                                    RecordName.parse(String.valueOf(records)),
                                    StringUtils.hasText(to) ? to : null,
                                    engine.routes());
                case "api/replay" ->
                    orders.get()
                            .replay(
                                    Stream.of(StringUtils.commaDelimitedListToStringArray(records))
                                            .map(RecordName::parse)
                                            .toList(),
                                    Boolean.TRUE.equals(dryRun));

                default -> throw new WrongRequestException("There is no such action.");
            });
        } finally {
            watch.expire();
        }
    }

    /**
     * Answers the dry run of a move or a handover when it has ended, and all else at once. Pages then follow it in the snapshot.
     *
     * @param subject a group, a cluster, or names with commas between them
     * @param leave topics, with commas between them
     */
    @WriteOperation(produces = "application/json")
    @SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by this Nullable.
    public WebEndpointResponse<Body> migrate(
            @Selector String api,
            @Selector String area,
            @Selector String what,
            SecurityContext security,
            String subject,
            @org.springframework.lang.Nullable String to,
            @org.springframework.lang.Nullable Boolean dryRun,
            @org.springframework.lang.Nullable Boolean force,
            @org.springframework.lang.Nullable String quiet,
            @org.springframework.lang.Nullable String leave) {
        boolean rehearsed = Boolean.TRUE.equals(dryRun);
        if (!rehearsed && !settings.moves()) {
            return new WebEndpointResponse<>(
                    new Body(null, "Moves are off. Set management.endpoint.switchover.access to unrestricted."), 403);
        }
        BiFunction<ConsoleRequests.Kind, List<String>, ConsoleRequests.Request> request =
                (kind, subjects) -> new ConsoleRequests.Request(
                        kind, subjects, to, rehearsed, Boolean.TRUE.equals(force), Users.of(security, "the console"));
        return answer(() -> {
            CompletableFuture<Reply> reply = switch (api + "/" + area + "/" + what) {
                case "api/migration/switchover" ->
                    migration.move(request.apply(ConsoleRequests.Kind.SWITCHOVER, List.of(subject.split(",", -1))));
                case "api/migration/handover" ->
                    migration.handOver(request.apply(ConsoleRequests.Kind.HANDOVER, List.of(subject)));
                case "api/migration/retire", "api/migration/undo" ->
                    migration.retire(
                            request.apply(ConsoleRequests.Kind.RETIRE, List.of(subject)),
                            requireNonNullElse(quiet, "5m"),
                            Set.copyOf(List.of(StringUtils.tokenizeToStringArray(leave, ", "))),
                            what.equals("undo"));
                default -> throw new WrongRequestException("There is no such action.");
            };
            if (!rehearsed) {
                reply.thenRun(watch::expire);
            }
            return rehearsed && !what.equals("retire") ? reply.join() : Map.of();
        });
    }

    private Route route(@Nullable String id) {
        return engine.routes().stream()
                .filter(route -> route.id().equals(id))
                .findFirst()
                .orElseThrow(() ->
                        new WrongRequestException("There is no route " + Printable.quoted(String.valueOf(id)) + "."));
    }

    private WebEndpointResponse<Body> answer(Supplier<Object> operation) {
        try {
            return new WebEndpointResponse<>(new Body(operation.get(), null));
        } catch (WrongRequestException | InvalidSettingException | IllegalArgumentException e) {
            return new WebEndpointResponse<>(new Body(null, e.getMessage()), WebEndpointResponse.STATUS_BAD_REQUEST);
        } catch (KafkaException e) {
            return new WebEndpointResponse<>(
                    new Body(null, clusters.describe(e)), WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
        }
    }
}
