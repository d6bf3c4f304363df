package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.sync.group.SyncReport;
import java.util.List;

/** What a route's last round found. */
public record LastRound(List<Problem> problems, SyncReport groups, List<String> warnings) {}
