package dev.twinkafka.bridge;

import dev.twinkafka.Internal;
import dev.twinkafka.mirror.SyncReport;
import java.util.List;

/**
 * What a route's last round found.
 *
 * @param blocked what a person must put right
 * @param unfinished what a cluster did not allow for now
 */
@Internal
public record Finish(List<String> blocked, List<String> unfinished, SyncReport groups) {}
