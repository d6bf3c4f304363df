package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.TopicPlaces;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The switchover as both clusters have it. The highest epoch on either wins. */
public record MoveLogs(MoveLog primary, MoveLog standby) {

    /**
     * @param time tells two forced moves of one epoch apart
     * @param move the planned move whose places of groups stand; empty for none
     */
    public record Active(
            long epoch, long time, boolean onStandby, boolean forced, String move, ActiveCluster.Certainty certainty) {}

    public MoveLogs(String name) {
        this(new MoveLog(name), new MoveLog(name));
    }

    public MoveLog of(boolean onStandby) {
        return onStandby ? standby : primary;
    }

    ActiveCluster find() {
        return ActiveCluster.among(List.of(primary, standby));
    }

    public Active active() {
        ActiveCluster found = find();
        Activation last = found.activation();
        return last == null || last.epoch() == 0
                ? new Active(0, 0, found.index() == 1, false, "", found.certainty())
                : new Active(
                        last.epoch(), last.time(), found.index() == 1, last.forced(), last.move(), found.certainty());
    }

    /**
     * What one cluster's topic has yet to be told, so that either alone knows the active cluster and the groups' places.
     *
     * @param settling whether to record the cluster in use if none is, so that no change of names can change it
     */
    public List<ControlRecord> missingOn(boolean onStandby, boolean settling) {
        ActiveCluster found = find();
        MoveLog log = of(onStandby);
        MoveLog active = of(found.index() == 1);
        // Both addresses may lead to one cluster while settings are being changed.
        boolean here =
                found.certainty() == ActiveCluster.Certainty.KNOWN && (log == active || log.is(active.identity()));
        Optional<Activation> activation = Optional.ofNullable(found.activation())
                .or(() -> Optional.ofNullable(active.identity())
                        .filter(identity -> settling)
                        .map(Activation::first));
        return Stream.concat(
                        placementsOf(active()).stream().filter(log.placements()::lacks),
                        activation
                                .map(each -> each.with(here, each.cluster()))
                                .filter(log::lacks)
                                .map(each -> each.toRecord(primary.name()))
                                .stream())
                .toList();
    }

    /** The cluster that was left has the last word, since its record of the move follows them. */
    private Collection<ControlRecord> placementsOf(Active active) {
        Map<List<String>, ControlRecord> all = new LinkedHashMap<>();
        Stream.of(of(active.onStandby()), of(!active.onStandby()))
                .forEach(log -> log.placements().of(active.move()).forEach(record -> all.put(record.key(), record)));
        return all.values();
    }

    /** How the applications came to the active cluster. */
    public Arrival arrival() {
        Active active = active();
        Collection<ControlRecord> records = placementsOf(active);
        Set<List<String>> keys = records.stream().map(ControlRecord::key).collect(Collectors.toSet());
        List<TopicPlaces> places = records.stream()
                .filter(record -> record.kind().equals(TopicPlaces.KIND))
                .flatMap(record -> TopicPlaces.of(record).stream())
                .map(each -> each.withoutSkipsIn(partition -> keys.contains(
                        passing(each.move(), each.group(), partition).key())))
                .toList();
        return new Arrival(active.forced(), places);
    }

    /** Notes, for both topics to be told, that a group is to skip nothing more in a partition. */
    public void pass(String move, String group, TopicPartition partition, long now) {
        primary.placements().apply(passing(move, group, partition), now, false);
    }

    private ControlRecord passing(String move, String group, TopicPartition partition) {
        return ControlRecord.of(
                Placements.PASSED,
                List.of(primary.name(), move, group, partition.topic(), partition.partition()),
                List.of(""));
    }

    /**
     * Deletions for what one cluster's topics no longer need.
     *
     * @param recorded the names whose last outcomes have records of their own there
     */
    List<ControlRecord> leftovers(boolean onStandby, Set<String> recorded, long now) {
        Active active = active();
        Move open = of(active.onStandby()).open(active.epoch());
        return Stream.of(
                        of(onStandby).leftovers(recorded, now),
                        of(onStandby)
                                .placements()
                                .leftovers(
                                        now - MoveLog.LONG_AGO.toNanos(),
                                        move -> move.equals(active.move()) || (open != null && move.equals(open.id()))))
                .flatMap(List::stream)
                .toList();
    }

    /** What the running instances use, as one cluster has heard it. */
    public Uses uses(boolean onStandby, long now) {
        return of(onStandby).instances(now).stream()
                .map(member -> of(onStandby).usesOf(member.id()))
                .reduce(Uses.NOTHING, Uses::and);
    }

    public long highestReported() {
        return Math.max(primary.highestReported(), standby.highestReported());
    }

    public boolean isCatchingUp() {
        return primary.isCatchingUp() || standby.isCatchingUp();
    }

    /**
     * Whether an instance is in a move whose records were deleted before they could be read here. A late write may have put
     * its first record into the new topic.
     */
    boolean hearsOfUnknownMove(long now) {
        return instances(false, now).stream()
                .anyMatch(member -> !member.move().isEmpty()
                        && Stream.of(primary, standby)
                                .flatMap(log -> Stream.ofNullable(log.move(member.move())))
                                .noneMatch(move -> move.step().reaches(member.step())));
    }

    /** The instances that either cluster has heard lately, each as the given one has it if it does. */
    public List<Member> instances(boolean preferStandby, long now) {
        Map<String, Member> all = new TreeMap<>();
        Stream.of(of(!preferStandby), of(preferStandby))
                .forEach(log -> log.instances(now).forEach(member -> all.put(member.id(), member)));
        return List.copyOf(all.values());
    }

    /** The instances that have been heard on the cluster that a move would leave, and not on the one that it is to. */
    List<Member> strangersTo(boolean onStandby, long now) {
        return of(!onStandby).instances(now).stream()
                .filter(member -> !of(onStandby).isAlive(member.id(), now))
                .toList();
    }
}
