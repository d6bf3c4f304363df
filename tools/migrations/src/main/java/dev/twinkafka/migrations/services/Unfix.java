package dev.twinkafka.migrations.services;

import dev.twinkafka.faults.Patches;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.MethodCall;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Takes the fix of a released fault out of a service's JVM, to show that the suite finds that fault. The product has no switch for any. */
public enum Unfix {

    /** A move goes by a listener's last commit, which is not all that it has processed. */
    COMMIT_AT_REST(new Patch("switchover.clients.Positions", "commit", empty(Set.class))),

    /** Cloud Stream's binder stays where it is and is not refused, so the move says MOVED. */
    CLOUD_STREAM(
            new Patch("autoconfigure.switchover.binder.FollowingBindings", "follows", FixedValue.value(false)),
            new Patch("autoconfigure.switchover.FollowingContainers", "obstacles", empty(List.class))),

    /** A group runs on both clusters, and health is UP. */
    SPLIT_ALARM(new Patch("operations.move.SplitGroups", "warnings", empty(List.class)));

    private record Patch(String internalClass, String method, Implementation body) {}

    private final List<Patch> patches;

    Unfix(Patch... patches) {
        this.patches = List.of(patches);
    }

    private static Implementation empty(Class<?> collection) {
        return MethodCall.invoke(ClassUtils.getMethod(collection, "of", new Class<?>[0]));
    }

    /** @param names with commas between them */
    static void applyAll(String names) throws ReflectiveOperationException {
        for (String name : StringUtils.commaDelimitedListToStringArray(names)) {
            for (Patch patch : valueOf(name).patches) {
                Patches.replace(patch.internalClass(), Map.of(patch.method(), patch.body()));
            }
        }
    }
}
