package dev.twinkafka.internal.actuate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.operations.EstateWatch;
import dev.twinkafka.internal.operations.MigrationView;
import dev.twinkafka.internal.operations.Reply;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.operations.WrongRequestException;
import dev.twinkafka.internal.operations.move.ConsoleRequests;
import dev.twinkafka.internal.operations.move.HandoverRequest;
import dev.twinkafka.internal.operations.move.HandoverResult;
import dev.twinkafka.internal.operations.move.MoveRequests;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** Turns what the console's user asks of a migration into the requests that the commands make. */
public final class MigrationActions {

    /** @param retired the retired clusters that the settings still name, each with when and by whom */
    public record Page(
            @JsonUnwrapped MigrationView migration,
            List<ConsoleRequests.Shown> requests,
            Map<String, String> retired) {}

    private static final Duration HANDOVER_WAIT = Duration.ofMinutes(10);

    private final BridgeEngine engine;
    private final Clusters clusters;
    private final Schemas schemas;
    private final EstateWatch watch;
    private final Supplier<MoveRequests> moves;
    private final ConsoleRequests requests;

    MigrationActions(
            BridgeEngine engine, Clusters clusters, Schemas schemas, EstateWatch watch, Supplier<MoveRequests> moves) {
        this.engine = engine;
        this.clusters = clusters;
        this.schemas = schemas;
        this.watch = watch;
        this.moves = moves;
        this.requests = new ConsoleRequests(watch::stamp, clusters::describe);
    }

    Page page(@Nullable String name) {
        MigrationView migration = watch.migration(name);
        Map<String, String> retired = new TreeMap<>();
        clusters.all()
                .forEach(cluster -> cluster.retirement()
                        .ifPresent(found ->
                                retired.put(cluster.clusterName().label(), found.reason(cluster.clusterName()))));
        return new Page(
                migration,
                requests.shown().stream()
                        .filter(shown -> !shown.isAmong(migration.moves()))
                        .toList(),
                retired);
    }

    CompletableFuture<Reply> move(ConsoleRequests.Request request) {
        Cluster to = cluster(request.to());
        return requests.begin(
                request,
                progress -> Reply.of(
                        moves.get()
                                .givenBy(request.by())
                                .run(request.subjects(), to.clusterName().label(), request.dryRun(), request.force()),
                        to.alias(),
                        request.dryRun(),
                        request.force()));
    }

    /** Its force is the acceptance of repeats. */
    CompletableFuture<Reply> handOver(ConsoleRequests.Request request) {
        HandoverRequest handover = new HandoverRequest(
                request.subjects().get(0),
                cluster(request.to()).clusterName().label(),
                request.dryRun(),
                request.force(),
                HANDOVER_WAIT);
        return requests.begin(request, progress -> {
            HandoverResult result = handover.run(clusters, engine.routes(), progress);
            return new Reply(
                    result.outcome() == HandoverResult.Outcome.REFUSED
                            ? Reply.Tone.BAD
                            : result.repeats() > 0 ? Reply.Tone.WARN : Reply.Tone.GOOD,
                    result.inWords(),
                    result.reasons(),
                    Stream.concat(
                                    Stream.of("It would read up to " + result.repeats() + " records again.")
                                            .filter(line -> result.outcome() == HandoverResult.Outcome.POSSIBLE
                                                    && result.repeats() > 0),
                                    result.warnings().stream())
                            .toList());
        });
    }

    /** @param leave topics that are given up */
    CompletableFuture<Reply> retire(ConsoleRequests.Request request, String quiet, Set<String> leave, boolean undo) {
        if (!quiet.matches("\\d{1,2}h|\\d{1,4}[sm]")) {
            throw new WrongRequestException(
                    Printable.quoted(quiet) + " is not a time. Write it with its unit, as 30s, 5m or 1h.");
        }
        Retiring retiring =
                new Retiring(engine.routes(), clusters, request.subjects().get(0), request.by(), request.dryRun());
        return requests.begin(
                request,
                progress -> Reply.of(
                        undo
                                ? retiring.undo()
                                : request.force()
                                        ? retiring.force()
                                        : retiring.retire(
                                                schemas,
                                                DurationStyle.SIMPLE.parse(quiet),
                                                leave,
                                                left -> progress.accept("Watching for clients' writes and commits: "
                                                        + left.toSeconds() + " s to go.")),
                        undo));
    }

    private Cluster cluster(@Nullable String name) {
        return clusters.find(String.valueOf(name))
                .orElseThrow(() -> new WrongRequestException(
                        "There is no cluster " + Printable.quoted(String.valueOf(name)) + "."));
    }
}
