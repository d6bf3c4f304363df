package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.checkpoint.CopyState;
import java.util.HashMap;
import java.util.Map;

/**
 * What one lane's offset stands for, and whether its group has been told. Each lane has its own, so that none takes a
 * target for whole because another has filled it again. The poll thread owns it. It does no I/O.
 */
public final class LaneNote {

    private final Map<String, Long> targetIds = new HashMap<>();
    private CopyState state = CopyState.UNKNOWN;
    private boolean targetReplaced;
    private int revision;
    private int committedRevision;

    /** @param ids the short id of each target topic that has the lane's copies; 0 where that is not known */
    public void beginAt(CopyState stored, Map<String, Long> ids) {
        state = stored;
        targetIds.clear();
        targetIds.putAll(ids);
        targetReplaced = false;
        changed();
    }

    public CopyState state() {
        return state;
    }

    public void state(CopyState next) {
        if (!next.equals(state)) {
            state = next;
            changed();
        }
    }

    public Map<String, Long> targetIds() {
        return targetIds;
    }

    /** Notes that the lane writes to a topic. Returns false if its earlier copies are in another of that name. */
    public boolean writesTo(String target, long topicId) {
        Long known = targetIds.get(target);
        if (known == null || (known == 0 && topicId != 0)) {
            targetIds.put(target, topicId);
            changed();
        } else if (known != topicId && topicId != 0) {
            targetReplaced = true;
        }
        return !targetReplaced;
    }

    boolean targetReplaced() {
        return targetReplaced;
    }

    /** Has the note committed, even if the offset has not moved. */
    public void changed() {
        revision++;
    }

    public int revision() {
        return revision;
    }

    public void committed(int value) {
        committedRevision = value;
    }

    /** Whether the group has the note as it is now. */
    public boolean isCommitted() {
        return committedRevision == revision;
    }
}
