package dev.twinkafka.internal.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetLoss;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Action;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.OnGap;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.Repartitions;
import dev.twinkafka.internal.topic.RestoredHeaders;
import dev.twinkafka.internal.topic.TargetCheck;
import dev.twinkafka.internal.topic.TargetTopics;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Decides how lanes begin whose target lacks copies that their positions stand for, because it was deleted, truncated
 * or renamed. The poll thread calls it.
 */
public final class TargetRecovery {

    /** More than this many would not fit in an offset's note. */
    private static final int MAX_REFILLED_TARGETS = 100;

    /** What each offset from which some of them are filled takes there, in targets. */
    private static final int ROOM_OF_AN_OFFSET = 4;

    private static final long FIRST_WINDOW = 100;

    /** The search for the last copy holds up the poll thread, so it widens no further than either of these. */
    private static final long MAX_WINDOW = 60_000;

    private static final Duration MAX_SEARCH = Duration.ofSeconds(20);

    /**
     * @param hold why the lane may not read; null if it may
     * @param rewound whether it goes back, so that the position must outrank every checkpoint
     */
    record Start(LogPosition position, @Nullable String hold, boolean rewound) {}

    /** What an operator has to choose, since the route cannot put the loss right. */
    private static final class Undecidable extends RuntimeException {

        private static final long serialVersionUID = 1L;

        Undecidable(String why) {
            super(why, null, false, false);
        }
    }

    /** Tells the target's failures from the source's. */
    private static final class TargetSilent extends KafkaException {

        private static final long serialVersionUID = 1L;

        TargetSilent(String why) {
            super(why);
        }
    }

    private final Route route;
    private final OnGap onGap;
    private final ClusterPair clusters;
    private final TargetTopics targets;
    private final Losses losses;
    private final RouteErrors errors;
    private final BooleanSupplier hasReplayed;

    /** @param hasReplayed whether any of the route's dead letters may have been replayed */
    public TargetRecovery(
            Route route,
            OnGap onGap,
            ClusterPair clusters,
            TargetTopics targets,
            Losses losses,
            RouteErrors errors,
            BooleanSupplier hasReplayed) {
        this.route = route;
        this.onGap = onGap;
        this.clusters = clusters;
        this.targets = targets;
        this.losses = losses;
        this.errors = errors;
        this.hasReplayed = hasReplayed;
    }

    /** Gives a lane what its group's note says, and keeps a truncation that it has found and not yet stored. */
    void recall(Lane lane, OffsetNote note, CopyState state, long offset) {
        lane.note().beginAt(onGap == OnGap.CONTINUE ? state.withoutGap() : state, note.targetIds(fixedTarget(lane)));
        // Whoever reset the offset wants the records again, and what exactly-once has left may yet be aborted.
        boolean again = state.beyond() != CopyState.Beyond.NOTHING
                && (note == OffsetNote.NONE || note.checkpointEpoch() != null);
        lane.unsettled().beginAt(again ? CopyState.Beyond.DISREGARDED : state.beyond(), route.avoidsRepeats());
        TargetLoss.Found found = lane.targetLoss().found();
        lane.targetLoss()
                .beginAt(found != null ? found.copy() : note.lastCopy(), found != null ? found.sourceOffset() : offset);
        Optional.ofNullable(lane.note().state().gap()).ifPresent(gap -> losses.stillUnaccepted(lane.partition(), gap));
    }

    /**
     * Leaves out the lanes that must wait for the target. It may block for some seconds.
     *
     * @throws KafkaException if the source does not answer
     */
    Map<Lane, Start> starts(Map<Lane, LogPosition> positions) {
        TargetCheck check = check(positions.keySet());
        Map<Lane, Start> starts = new HashMap<>();
        positions.forEach((lane, position) -> {
            try {
                starts.put(lane, start(lane, position, check));
            } catch (TargetSilent e) {
                lane.waitForSource(errors.outage(clusters.target(), e));
                lane.positioning().waitFor(Duration.ofSeconds(1));
            }
        });
        return starts;
    }

    /** A target that is down holds up no lane here: one that begins unchecked comes back once it doubts its target. */
    private @Nullable TargetCheck check(Set<Lane> lanes) {
        Set<String> names = new HashSet<>();
        lanes.forEach(lane -> names.addAll(lane.note().targetIds().keySet()));
        if (names.isEmpty() || targets.outage() != null) {
            return null;
        }
        try {
            return TargetCheck.ask(
                    clusters.target().writingAdmin(),
                    names,
                    lanes.stream()
                            .map(lane -> lane.targetLoss().toStore())
                            .filter(Objects::nonNull)
                            .toList());
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            errors.outage(clusters.target(), e);
            return null;
        }
    }

    private Start start(Lane lane, LogPosition position, @Nullable TargetCheck check) {
        Map<String, Long> ids = lane.note().targetIds();
        if (TargetCheck.renamed(fixedTarget(lane), ids)) {
            return afterRename(lane, position);
        }
        TargetLoss.Found found = lane.targetLoss().found();
        if (check == null && found != null) {
            throw new TargetSilent("it must tell which copies it has lost");
        }
        if (check == null) {
            return new Start(position, null, false);
        }
        LastCopy copy = lane.targetLoss().toStore();
        long lostBelow = found != null ? found.sourceOffset() : Math.max(position.offset(), lane.settled());
        if (copy != null) {
            lane.targetLoss().beginAt(copy.withLost(check.lostBefore(copy)), lostBelow);
        }
        Map<String, Long> replaced = check.replaced(ids);
        TargetLoss.Found truncation = lane.targetLoss().found();
        // A lane that has both comes back for the deletion.
        if (truncation != null) {
            return afterTruncation(lane, position, truncation);
        }
        return replaced.isEmpty()
                ? new Start(position, null, false)
                : afterDeletion(lane, position, replaced, lostBelow);
    }

    /** The new name may be a mistake, or a topic that has those records already, so nothing is copied again unasked. */
    private Start afterRename(Lane lane, LogPosition position) {
        if (lane.note().state().hasCopied(position.offset())) {
            String loss = lane.partition().topic() + " was copied to "
                    + String.join(", ", new TreeSet<>(lane.note().targetIds().keySet())) + " so far, and "
                    + fixedTarget(lane) + " lacks those records";
            losses.copiesLost(lane.partition(), loss, 0, 0);
            if (onGap != OnGap.CONTINUE) {
                return hold(
                        lane.partition().topic(),
                        position,
                        loss + ". If the new name is a mistake, set " + route.key("target-topic") + " back");
            }
        }
        lane.note().beginAt(lane.note().state(), Map.of());
        lane.targetLoss().beginAt(null, 0);
        return new Start(position, null, false);
    }

    private Start afterDeletion(Lane lane, LogPosition position, Map<String, Long> replaced, long lostBelow) {
        targets.lookAgain();
        Start start = new Start(position, null, false);
        CopyState.Refill earlier = lane.note().state().refill();
        Map<String, Long> ids = new HashMap<>(lane.note().targetIds());
        if (lane.note().state().hasCopied(position.offset()) || earlier != null) {
            String loss = Printable.list(replaced.keySet(), ", ", 5) + " was deleted on the "
                    + clusters.target().alias() + " cluster, with copies of " + lane.partition();
            start = recover(
                    lane,
                    lane.partition().topic(),
                    position,
                    loss,
                    lane.note().state().from(),
                    lostBelow,
                    () -> origin(lane));
        }
        if (start.hold() != null) {
            return start;
        }
        CopyState state = lane.note().state();
        if (start.rewound()) {
            CopyState.Refill refill =
                    requireNonNullElse(earlier, CopyState.Refill.NONE).andAgain(position.offset(), replaced.keySet());
            int room = refill.targets().size()
                    + ROOM_OF_AN_OFFSET * (Set.copyOf(refill.targets().values()).size() - 1);
            state = state.withRefill(fixedTarget(lane) == null && room <= MAX_REFILLED_TARGETS ? refill : null);
        }
        ids.putAll(replaced);
        lane.note().beginAt(state, ids);
        lane.targetLoss().beginAt(null, 0);
        return start;
    }

    private Start afterTruncation(Lane lane, LogPosition position, TargetLoss.Found found) {
        LastCopy copy = found.copy();
        long cut = copy.end() - copy.lost();
        String loss = copy.partition() + " on the " + clusters.target().alias() + " cluster was truncated from offset "
                + copy.end() + " to " + cut + ", with copies of " + lane.partition() + " that it had acknowledged";
        Start start = recover(
                lane,
                Losses.only(lane.partition()),
                position,
                loss,
                found.sourceOffset() - copy.lost(),
                found.sourceOffset(),
                () -> doubtingReplays(lane, firstLost(lane, found, cut)));
        lane.note().changed();
        if (start.hold() == null) {
            lane.targetLoss().beginAt(cut == 0 ? null : new LastCopy(copy.partition(), copy.topicId(), cut, 0), 0);
        }
        return start;
    }

    /**
     * @param affected the topic or partition that an operator would have to reset
     * @param lostFrom with {@code lostBelow}, an estimate of the source offsets whose copies are lost
     * @param firstLost finds the exact one
     */
    private Start recover(
            Lane lane,
            String affected,
            LogPosition position,
            String loss,
            long lostFrom,
            long lostBelow,
            LongSupplier firstLost) {
        TopicPartition partition = lane.partition();
        long beginning = clusters.source().readingAdmin().beginning(partition);
        String why = "";
        if (onGap == OnGap.RECOVER) {
            try {
                if (hasHandler()) {
                    throw new Undecidable("The route has a handler, whose effects might be repeated");
                }
                long first = firstLost.getAsLong();
                if (first < beginning
                        && Repartitions.isPurged(clusters.source().readingAdmin(), partition, beginning)) {
                    first = beginning;
                }
                long from = Math.max(first, beginning);
                losses.copiesLost(partition, loss + ". They are copied again from offset " + from, first, from);
                keepGap(lane, first, beginning);
                return new Start(new LogPosition(from, null), null, true);
            } catch (Undecidable e) {
                why = ". " + e.getMessage();
            }
        }
        losses.copiesLost(partition, loss, Math.max(lostFrom, beginning), lostBelow);
        return onGap == OnGap.CONTINUE ? new Start(position, null, false) : hold(affected, position, loss + why);
    }

    /** A replayed letter lands out of order, so the cut may have taken one of any record that is not copied again. */
    private long doubtingReplays(Lane lane, long firstLost) {
        if (hasReplayed.getAsBoolean()) {
            keepGap(lane, Math.max(0, lane.note().state().from()), firstLost);
        }
        return firstLost;
    }

    private void keepGap(Lane lane, long from, long to) {
        if (from < to) {
            lane.note().state(lane.note().state().withGap(from, to));
            losses.stillUnaccepted(
                    lane.partition(), requireNonNull(lane.note().state().gap()));
        }
    }

    private Start hold(String affected, LogPosition position, String loss) {
        return new Start(
                position,
                loss + ". To copy the records again, stop the route and run on the source: "
                        + Losses.reset(route, affected, "--to-earliest")
                        + " To go on without them, use --to-current instead, or set on-gap: continue.",
                false);
    }

    /** Where the route began. What lies before that was left behind by its {@code start}, and stays so. */
    private long origin(Lane lane) {
        long from = lane.note().state().from();
        if (from < 0 && route.source().start().leavesRecordsBehind()) {
            throw new Undecidable("The route does not know at which offset it began");
        }
        return Math.max(from, 0);
    }

    /** The source offset after that of the last copy which the truncation has left. */
    private long firstLost(Lane lane, TargetLoss.Found found, long cut) {
        TopicPartition partition = found.copy().partition();
        OffsetNote.Pairing pairing = targets.pairings().of(lane.topic()).get(partition.topic());
        if (pairing == null || !route.keepsRecordsInPlace(pairing.samePartitions())) {
            throw new Undecidable("The route spreads its copies, so it cannot tell which are lost");
        }

        TopicLocation place = targets.locationOf(partition.topic());
        Provenance.Log source = new Provenance.Log(
                TopicLocation.of(clusters.source(), lane.topic().name()),
                lane.topic().shortId(),
                lane.partition().partition());
        try (PartitionReader reader =
                RestoredHeaders.reader(clusters.target(), "twin-kafka-recovery-" + Uuid.randomUuid(), route)) {
            long beginning = clusters.target().writingAdmin().beginning(partition);
            if (cut <= beginning) {
                return origin(lane);
            }
            long deadline = System.nanoTime() + MAX_SEARCH.toNanos();
            for (long end = cut, window = FIRST_WINDOW;
                    route.writesProvenance()
                            && end > beginning
                            && window <= MAX_WINDOW
                            && System.nanoTime() - deadline < 0;
                    end -= window, window *= 2) {
                // The last, and not the highest: an earlier refill may have been under way.
                Optional<Long> last = reader.cursor(partition, Math.max(beginning, end - window), end).stream()
                        .flatMap(record -> Stream.ofNullable(Provenance.ofCopyAt(place, record)))
                        .filter(copy ->
                                copy.log().equals(source) && !copy.replayed() && copy.offset() < found.sourceOffset())
                        .map(Provenance::offset)
                        .reduce((earlier, later) -> later);
                if (last.isPresent()) {
                    return last.get() + 1;
                }
            }
        } catch (AuthorizationException | InvalidSettingException e) {
            throw new Undecidable("To find out which they are, the route needs a consumer there with Read on "
                    + partition.topic() + ", and a restart");
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            throw new TargetSilent(clusters.target().describe(e));
        }
        throw new Undecidable(
                "No record shortly before the cut says that it is a copy from there, so the route cannot tell which are lost");
    }

    private boolean hasHandler() {
        return route.rules().actions().stream()
                .anyMatch(action -> action instanceof Action.Task
                        || (action instanceof Destination destination && destination.handler() != null));
    }

    private @Nullable String fixedTarget(Lane lane) {
        return route.fixedTarget(lane.partition().topic(), clusters.source().alias());
    }
}
