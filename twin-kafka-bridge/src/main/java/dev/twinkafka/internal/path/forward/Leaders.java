package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.jspecify.annotations.Nullable;

/** The leaders of a cluster's partitions. It asks in the background, so that no lane waits for another's. */
final class Leaders {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A broker that has lost the lead still serves fetches, so no error need tell of it. */
    private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final Supplier<AdminCalls> admin;
    private final Executor background;
    private final Map<TopicIdPartition, Node> known = new HashMap<>();
    private final Set<String> wanted = new HashSet<>();
    private @Nullable CompletableFuture<Map<TopicIdPartition, Node>> asking;
    private @Nullable Long askedAt;

    Leaders(Supplier<AdminCalls> admin, Executor background) {
        this.admin = admin;
        this.background = background;
    }

    /** Null until it is known. A lane that lacks it for long takes the record path, which reports the cause. */
    @Nullable
    Node of(TopicIdPartition partition) {
        Node leader = known.get(partition);
        if (leader == null && asking == null) {
            wanted.add(partition.topic());
        }
        return leader;
    }

    void forget(TopicIdPartition partition) {
        known.remove(partition);
    }

    /** Takes in what has been answered, and asks for what is missing. */
    void update(long now) {
        if (asking != null && asking.isDone()) {
            known.putAll(asking.exceptionally(error -> Map.of()).join());
            asking = null;
        }
        if (asking == null && askedAt != null && now - askedAt >= REFRESH_NANOS) {
            known.keySet().forEach(partition -> wanted.add(partition.topic()));
        }
        if (asking == null && !wanted.isEmpty() && (askedAt == null || now - askedAt >= PAUSE_NANOS)) {
            List<String> topics = List.copyOf(wanted);
            wanted.clear();
            askedAt = now;
            asking = CompletableFuture.supplyAsync(() -> admin.get().leaders(topics), background);
        }
    }
}
