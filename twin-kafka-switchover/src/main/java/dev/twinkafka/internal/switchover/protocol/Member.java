package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.switchover.Switchover;
import java.util.List;
import java.util.Optional;

/**
 * What an instance says of itself every few seconds, on both clusters. Reading it back shows the instance that it has
 * read all that came before.
 *
 * @param beat counts its reports
 * @param observer whether it has no clients to move, as the runner and a command have not
 * @param move the move that the step and the problems are of; empty for none
 * @param problems why it cannot take part in that move, or with none, why its listeners do not run yet
 * @param outdated whether its release moves by an earlier protocol
 */
public record Member(
        String id,
        long beat,
        String application,
        boolean observer,
        long epoch,
        String move,
        Step step,
        List<String> problems,
        boolean outdated) {

    public static final String KIND = "member";

    private static final int PROTOCOL = 3;

    static Optional<Member> of(ControlRecord record) {
        return record.read((key, value) -> new Member(
                key.get(1),
                Long.parseLong(value.get(0)),
                value.get(1),
                value.get(2).equals("observer"),
                Long.parseLong(value.get(3)),
                value.get(4),
                Step.valueOf(value.get(5)),
                value.get(6).lines().toList(),
                value.size() < 8 || Integer.parseInt(value.get(7)) < PROTOCOL));
    }

    public ControlRecord toRecord(String name) {
        return ControlRecord.of(
                KIND,
                List.of(name, id),
                List.of(
                        beat,
                        application,
                        observer ? "observer" : "instance",
                        epoch,
                        move,
                        step,
                        String.join("\n", problems),
                        PROTOCOL));
    }

    /** What an instance writes as it stops. */
    public static List<ControlRecord> farewell(String name, String id) {
        return List.of(
                ControlRecord.of(KIND, List.of(name, id), null), ControlRecord.of(Uses.KIND, List.of(name, id), null));
    }

    boolean hasCompleted(String wantedMove, Step wanted) {
        return move.equals(wantedMove) && step.reaches(wanted);
    }

    public String label() {
        return Printable.of(application + " (" + id + ")", 200);
    }

    String doesNotKnowTarget() {
        return label()
                + " is not heard on the cluster that the move is to, so it does not know that cluster or cannot reach it. Give it that cluster's address, or stop it.";
    }

    public Switchover.Instance describe() {
        return new Switchover.Instance(id, application, epoch, step.phase());
    }
}
