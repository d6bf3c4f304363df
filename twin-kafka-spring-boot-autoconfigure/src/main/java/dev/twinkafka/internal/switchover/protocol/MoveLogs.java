package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The switchover as both clusters have it. The highest epoch on either wins. */
public record MoveLogs(MoveLog primary, MoveLog standby) {

    /** @param activation as the primary's topic would hold it; null before any move */
    public record Active(@Nullable Activation activation) {

        public long epoch() {
            return activation == null ? 0 : activation.epoch();
        }

        public boolean onStandby() {
            return activation != null && !activation.here();
        }
    }

    public MoveLogs(String name) {
        this(new MoveLog(name), new MoveLog(name));
    }

    public MoveLog of(boolean onStandby) {
        return onStandby ? standby : primary;
    }

    public Active active() {
        Activation first = primary.highest();
        Activation second = standby.highest();
        return new Active(second != null && second.isAfter(first) ? second.seenFromOther() : first);
    }

    /** What one cluster's topic has yet to be told, so that either alone knows the active cluster. */
    public List<ControlRecord> missingOn(boolean onStandby) {
        return Stream.ofNullable(active().activation())
                .map(activation -> onStandby ? activation.seenFromOther() : activation)
                .filter(of(onStandby)::lacks)
                .map(activation -> activation.toRecord(primary.name()))
                .toList();
    }

    /** The instances that either cluster has heard lately, each as the given one has it if it does. */
    public List<Member> instances(boolean preferStandby, long now) {
        Map<String, Member> all = new TreeMap<>();
        Stream.of(of(!preferStandby), of(preferStandby))
                .forEach(log -> log.instances(now).forEach(member -> all.put(member.id(), member)));
        return List.copyOf(all.values());
    }
}
