package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.path.transform.SchemaIdWarning;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.topic.LoopGuard;
import dev.twinkafka.internal.topic.RunIndex;
import dev.twinkafka.internal.topic.TargetTopics;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Decides which batches may cross unopened. The poll thread calls it. */
final class ForwardingRules implements BatchRules {

    private final Route route;
    private final ClusterPair clusters;
    private final TargetTopics targets;
    private final SchemaIdWarning schemaIds;

    private final RunIndex runs;
    private final @Nullable String codec;

    /** Producers that are known to write new records, and neither copies nor runs. */
    private final BoundedCache<ForwardedRun.Key, Boolean> originals =
            new BoundedCache<>(100_000, Duration.ofMinutes(1));

    private final BoundedCache<List<Object>, Boolean> barred = new BoundedCache<>(10_000);

    ForwardingRules(
            Route route, ClusterPair clusters, TargetTopics targets, SchemaIdWarning schemaIds, String clientId) {
        this.schemaIds = schemaIds;
        this.route = route;
        this.clusters = clusters;
        this.targets = targets;
        this.runs = new RunIndex(clusters.source(), clientId);
        Object users = clusters.target().producerSettings().get(ProducerConfig.COMPRESSION_TYPE_CONFIG);
        this.codec = users == null ? null : users.toString().strip().toLowerCase(Locale.ROOT);
    }

    @Override
    public Verdict judge(TopicIdPartition source, Batch batch, long fetchedAt) {
        if (!batch.intact() || !batch.plain()) {
            return Verdict.DECODE;
        }
        try {
            ForwardedRun.Key writer = new ForwardedRun.Key(
                    source.topicId(),
                    source.partition(),
                    batch.writer().id(),
                    batch.writer().epoch());
            boolean unknown = route.writesProvenance() && originals.getIfPresent(writer) == null;
            ForwardedRun run = unknown ? runs.runOf(writer, fetchedAt) : null;
            if (run != null) {
                return bars(source.topic(), run.source().place()) ? Verdict.LOOPED : Verdict.DECODE;
            }
            long limit = route.limits().maxRecordBytes();
            if (batch.expandsPast(limit) || (unknown && batch.firstRecordHas(Provenance.HEADER, limit))) {
                return Verdict.DECODE;
            }
            if (unknown && writer.producerId() >= 0) {
                originals.put(writer, true);
            }
            BatchRules.showTo(schemaIds, route, clusters.source(), source.topic(), batch);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return Verdict.DECODE;
        }
        boolean codecFits = codec == null ? !batch.codec().equals("none") : codec.equals(batch.codec());
        return codecFits && !route.migration().isPastEnd(batch.maxTimestamp()) ? Verdict.FORWARD : Verdict.DECODE;
    }

    private boolean bars(String topic, TopicLocation origin) {
        return barred.get(List.of(topic, origin), () -> {
            String target = route.fixedTarget(topic, clusters.source().alias());
            return target != null
                    && new LoopGuard(route, topic, clusters.source(), clusters.target())
                            .barsCopiesFrom(origin, targets.locationOf(target));
        });
    }
}
