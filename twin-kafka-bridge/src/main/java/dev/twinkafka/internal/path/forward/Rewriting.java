package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchRewriter;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Makes of fetched batches what the record path would make of their records. Any record that needs more than its
 * provenance is left to that path. The poll thread calls it.
 */
final class Rewriting implements BatchRules {

    /** A reader of the target holds a whole batch in memory, whatever its fetch size. */
    private static final int MAX_BATCH_BYTES = 1 << 20;

    private final ForwardingPath.Parts parts;
    private final Route route;
    private final RouteProducers producers;
    private final RecordFeed feed;
    private @Nullable BatchRewriter rewriter;

    Rewriting(ForwardingPath.Parts parts, RouteProducers producers, RecordFeed feed) {
        this.parts = parts;
        this.route = parts.route();
        this.producers = producers;
        this.feed = feed;
    }

    @Override
    public Verdict judge(TopicIdPartition source, Batch batch, long fetchedAt) {
        try {
            if (!batch.intact()
                    || !batch.plain()
                    || route.migration().isPastEnd(batch.maxTimestamp())
                    || feed.isAmongRuns(placeOfFirst(source, batch), fetchedAt)) {
                return Verdict.DECODE;
            }
            BatchRules.showTo(
                    parts.transformer().schemaIds(), route, parts.clusters().source(), source.topic(), batch);
            return Verdict.REWRITE;
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return Verdict.DECODE;
        }
    }

    private static ConsumerRecord<byte[], byte[]> placeOfFirst(TopicIdPartition source, Batch batch) {
        return new ConsumerRecord<>(
                source.topic(),
                source.partition(),
                batch.baseOffset(),
                batch.firstTimestamp(),
                TimestampType.CREATE_TIME,
                0,
                0,
                new byte[0],
                new byte[0],
                new RecordHeaders(),
                batch.leaderEpoch());
    }

    /** Gives a lane that has a target its next batch to send, or ends its run before a record that is not for this path. */
    void rewriteNext(BatchLane lane) {
        if (rewriter == null) {
            rewriter = new BatchRewriter(
                    producers.settingsInEffect(),
                    parts.transformer().headersActedOn(),
                    route.limits().maxRecordBytes());
        }
        BatchLane.Target target = requireNonNull(lane.target);
        int maxBytes = Math.min(
                MAX_BATCH_BYTES,
                Math.min(producers.maxRequestBytes(), target.limits().maxBytes()));
        Batch rewritten =
                rewriter.rewrite(lane.window().originals(), lane.rewrittenUpTo(), maxBytes, provenanceOf(lane, target));
        if (rewritten != null) {
            lane.window().addRewritten(rewritten);
        } else {
            lane.window().dropOriginals();
            lane.finish();
        }
    }

    void recycle(Batch settled) {
        requireNonNull(rewriter).recycle(settled);
    }

    private BatchRewriter.@Nullable AddedHeader provenanceOf(BatchLane lane, BatchLane.Target target) {
        if (!route.writesProvenance()) {
            return null;
        }
        Provenance.Log source = new Provenance.Log(
                TopicLocation.of(parts.clusters().source(), lane.source.topic()),
                lane.lane.topic().shortId(),
                lane.source.partition());
        return new BatchRewriter.AddedHeader(
                Provenance.HEADER, new Provenance.Series(source, target.link().place())::headerFor);
    }
}
