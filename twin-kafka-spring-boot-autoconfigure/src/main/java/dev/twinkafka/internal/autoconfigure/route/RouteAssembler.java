package dev.twinkafka.internal.autoconfigure.route;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.cluster.settings.ClusterSettings;
import dev.twinkafka.internal.cluster.settings.HeaderNames;
import dev.twinkafka.internal.environment.SettingReader;
import dev.twinkafka.internal.listener.Handlers;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.JsonLimits;
import dev.twinkafka.internal.route.RegexList;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Rules;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.route.TopicSelection;
import dev.twinkafka.internal.schema.Schemas;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Checks one route's keys, and builds the route from them. */
final class RouteAssembler {

    private final Clusters clusters;

    private final Schemas schemas;

    private final Handlers handlers;

    private final Map<String, TwinKafkaProperties.FlowKeys> flows;

    private final String groupPrefix;

    private final JsonLimits jsonLimits;

    private final int maxRetries;

    private final Duration retryBackoff;

    private final Duration deadLetterTimeout;

    RouteAssembler(
            Environment environment,
            Clusters clusters,
            Schemas schemas,
            Handlers handlers,
            Map<String, TwinKafkaProperties.FlowKeys> flows) {
        this.clusters = clusters;
        this.schemas = schemas;
        this.handlers = handlers;
        this.flows = flows;
        this.jsonLimits = jsonLimits(environment);
        SettingReader reader = new SettingReader(environment);
        KeyChecks shared = new KeyChecks("kafka");
        this.groupPrefix = reader.name("twin-kafka.group-prefix")
                .or(() -> reader.text("spring.application.name"))
                .orElse("twin-kafka");
        this.maxRetries = reader.number("kafka.flow.max.retries").orElse(3);

        this.retryBackoff = shared.atLeast(
                "flow.retry.backoff.ms",
                reader.duration("kafka.flow.retry.backoff.ms").orElse(Duration.ofMillis(500)),
                0);
        this.deadLetterTimeout = shared.atLeast(
                "dlq.timeout.ms", reader.duration("kafka.dlq.timeout.ms").orElse(Duration.ofSeconds(10)), 1);
    }

    /** @param deadLetterTopics those of every route that reads the same cluster */
    Route assemble(Declaration declaration, TwinKafkaProperties.RouteKeys keys, Set<String> deadLetterTopics) {
        KeyChecks checks = new KeyChecks(RouteSettings.ROUTES + "." + declaration.id());
        ClusterName from = cluster(checks, "from", keys.from());
        ClusterName to = target(checks, from, keys);
        checks.atLeast("max-hops", keys.maxHops(), 1);
        if (keys.maxHops() != null && keys.maxHops() > 64) {
            throw checks.wrong(
                    "max-hops",
                    keys.maxHops(),
                    "a copy remembers only its last 64",
                    "Set it to 64 or less, or remove it.");
        }
        Route.Source source = source(declaration.id(), checks, keys, deadLetterTopics);
        Rules rules =
                new RulesAssembler(checks, keys, source.topics(), flows, handlers, declaration.handler()).assemble();
        List<Pattern> syncGroups = checks.regexes("sync-groups", keys.syncGroups());
        Route route = new Route(
                declaration.id(),
                from,
                to,
                source,
                rules,
                schema(checks, keys, rules, from, to),
                failures(checks, keys, source.topics()),
                limits(checks, keys),
                headerNames(checks, keys, from),
                keys.delivery(),
                keys.copy(),
                keys.loopPrevention(),
                keys.maxHops(),
                RegexList.anyOf(syncGroups),
                syncGroups,
                MigrationKeys.read(checks, keys, source.start()));
        MigrationKeys.requireFit(checks, route, clusters.get(to));
        requireClients(route);
        BatchKeys.requireFit(checks, route, clusters.get(from), clusters.get(to));
        return route;
    }

    private ClusterName target(KeyChecks checks, ClusterName from, TwinKafkaProperties.RouteKeys keys) {
        String name = checks.text("to", keys.to());
        if (name == null && !from.isBuiltIn()) {
            throw checks.wrong(
                    "to",
                    null,
                    "only the primary and the secondary are each other's default",
                    "Set it to the cluster that the route writes: one of " + clusterNames() + ".");
        }
        ClusterName to = name != null
                ? cluster(checks, "to", name)
                : from.isPrimary() ? ClusterName.SECONDARY : ClusterName.PRIMARY;
        if (to.equals(from)) {
            throw checks.wrong(
                    "to", name, "the route reads that cluster", "Set from and to to two different clusters.");
        }
        return to;
    }

    private ClusterName cluster(KeyChecks checks, String key, String value) {
        return clusters.find(requireNonNullElse(checks.text(key, value), "primary"))
                .map(Cluster::clusterName)
                .orElseThrow(() -> checks.wrong(
                        key,
                        value,
                        "it is not one of " + clusterNames(),
                        "Set it to one of these, or declare the cluster with " + ClusterName.MAP
                                + ".<name>.kafka.bootstrap-servers."));
    }

    private String clusterNames() {
        return clusters.all().stream()
                .map(cluster -> cluster.clusterName().label())
                .collect(Collectors.joining(", "));
    }

    private Route.Source source(
            String id, KeyChecks checks, TwinKafkaProperties.RouteKeys keys, Set<String> deadLetterTopics) {
        List<String> names = keys.topics().stream()
                .map(name -> checks.topic("topics", name))
                .distinct()
                .toList();
        List<Pattern> entries = checks.regexes("topic-pattern", keys.topicPattern());
        Pattern pattern = RegexList.anyOf(entries);
        Pattern exclusion = RegexList.anyOf(checks.regexes("exclude-pattern", keys.excludePattern()));
        if (names.isEmpty() && pattern == null) {
            throw checks.wrong(
                    "topics",
                    null,
                    "the route has no topic to read",
                    "Set topics to one or more names, or topic-pattern to a regex.");
        }
        if (!names.isEmpty() && pattern != null) {
            throw checks.wrong(
                    "topic-pattern",
                    String.join(", ", keys.topicPattern()),
                    "the route also has topics " + names,
                    "Keep one of the two.");
        }
        if (exclusion != null && pattern == null) {
            throw checks.wrong(
                    "exclude-pattern",
                    String.join(", ", keys.excludePattern()),
                    "there is no topic-pattern to exclude from",
                    "Remove it, or use topic-pattern in place of topics.");
        }
        if (!keys.partition().isEmpty() && pattern != null) {
            throw checks.wrong(
                    "partition",
                    keys.partition(),
                    "only a named topic's partitions can be pinned",
                    "Remove it, or use topics in place of topic-pattern.");
        }
        keys.partition().forEach(partition -> checks.atLeast("partition", partition, 0));
        Start start;
        try {
            start = Start.parse(keys.start().strip());
        } catch (IllegalArgumentException e) {
            throw checks.wrong(
                    "start",
                    keys.start(),
                    String.valueOf(e.getMessage()),
                    "Set it to earliest, latest, mirror-maker or an instant such as 2026-01-31T08:00:00Z.");
        }
        return new Route.Source(
                new TopicSelection(
                        names,
                        pattern,
                        exclusion,
                        deadLetterTopics,
                        entries,
                        start.doubtfulTopics(String.valueOf(keys.targetTopic()))),
                keys.partition().stream().distinct().toList(),
                requireNonNullElse(checks.text("group", keys.group()), groupPrefix + "." + id),
                start,
                keys.onGap());
    }

    private Route.FailurePolicy failures(KeyChecks checks, TwinKafkaProperties.RouteKeys keys, TopicSelection topics) {
        String deadLetterTopic = checks.text("dlq-topic", keys.dlqTopic());
        if (deadLetterTopic != null && topics.names().contains(checks.topic("dlq-topic", deadLetterTopic))) {
            throw checks.wrong(
                    "dlq-topic",
                    deadLetterTopic,
                    "the route reads that topic, and would fail the same records for ever",
                    "Name another topic.");
        }
        checks.atLeast("max-retries", keys.maxRetries(), 0);
        return new Route.FailurePolicy(
                checks.atLeast("ttl", keys.ttl(), 1),
                requireNonNullElse(keys.maxRetries(), maxRetries),
                checks.atLeast("retry-backoff", requireNonNullElse(keys.retryBackoff(), retryBackoff), 0),
                deadLetterTopic,
                deadLetterTimeout,
                !Boolean.FALSE.equals(keys.createTopics()),
                keys.onFailure());
    }

    static JsonLimits jsonLimits(Environment environment) {
        return new SettingReader(environment)
                .get("twin-kafka.max-json-size", DataSize.class)
                .map(size -> new JsonLimits(new KeyChecks("twin-kafka").bytesAtLeast("max-json-size", size, "1B")))
                .orElse(JsonLimits.DEFAULT);
    }

    private Route.Limits limits(KeyChecks checks, TwinKafkaProperties.RouteKeys keys) {
        Long bytesPerSecond = keys.maxBytesPerSecond() == null
                ? null
                : keys.maxBytesPerSecond().toBytes();
        checks.atLeast("concurrency", keys.concurrency(), 1);
        checks.atLeast("max-poll-records", keys.maxPollRecords(), 1);
        checks.atLeast("max-bytes-per-second", bytesPerSecond, 1);
        if (keys.delivery() == DeliveryMode.EXACTLY_ONCE
                && keys.commitInterval().compareTo(Duration.ofSeconds(30)) > 0) {
            throw checks.wrong(
                    "commit-interval",
                    keys.commitInterval().toSeconds() + "s",
                    "with exactly-once it is the length of a transaction, which would time out",
                    "Set it to 30s or less.");
        }
        return new Route.Limits(
                keys.concurrency(),
                checks.atLeast("commit-interval", keys.commitInterval(), 1),
                keys.maxPollRecords(),
                requireNonNullElse(bytesPerSecond, 0L),
                checks.bytesAtLeast("max-record-size", keys.maxRecordSize(), "1B"),
                checks.bytesAtLeast("max-buffer-size", keys.maxBufferSize(), "1MB"),
                jsonLimits);
    }

    private Route.SchemaHandling schema(
            KeyChecks checks, TwinKafkaProperties.RouteKeys route, Rules rules, ClusterName from, ClusterName to) {
        TwinKafkaProperties.SchemaKeys keys = route.schema();
        List<String> parts = keys.translate().stream()
                .map(part -> checks.oneOf("schema.translate", part, "key", "value", "none"))
                .toList();
        boolean encodes = rules.actions().stream()
                .anyMatch(action -> action instanceof Destination destination && destination.subject() != null);
        if (parts.contains("value") && (keys.enabled() || encodes)) {
            throw checks.wrong(
                    "schema.translate",
                    String.join(",", parts),
                    "a value is either translated untouched, or decoded and encoded",
                    "Translate only the key, or remove schema.enabled and schema.subject.");
        }
        Route.SchemaHandling handling = new Route.SchemaHandling(
                keys.enabled(),
                parts.contains("key"),
                parts.contains("value"),
                checks.oneOf("schema.subject-strategy", keys.subjectStrategy(), "topic", "record", "topic-record"),
                keys.register());
        // Each of these throws if its registry is not set.
        if (handling.decode()) {
            schemas.codec(from);
        }
        if (encodes) {
            schemas.codec(to);
        }
        if (handling.translateKey() || handling.translateValue()) {
            schemas.translator(from, to, handling.translateKey(), handling.subjectStrategy(), handling.register());
        }
        return handling;
    }

    private HeaderNames headerNames(KeyChecks checks, TwinKafkaProperties.RouteKeys keys, ClusterName from) {
        HeaderNames cluster = clusters.get(from).headerNames();
        String traceId = checks.text("trace.id.header", keys.trace().id().header());
        return new HeaderNames(
                requireNonNullElse(
                        checks.text(
                                "correlation.id.header", keys.correlation().id().header()),
                        cluster.correlationId()),
                traceId != null ? traceId : cluster.traceId(),
                requireNonNullElse(
                        checks.text("traceparent.header", keys.traceparent().header()), cluster.traceparent()));
    }

    private void requireClients(Route route) {
        ClusterSettings source = clusters.get(route.from()).settings();
        ClusterSettings target = clusters.get(route.to()).settings();
        String reading =
                "A route with " + route.key("from") + "=" + route.from().label();
        source.require(ClientRole.CONSUMER, reading);
        target.require(ClientRole.PRODUCER, reading);
        if (route.failures().deadLetterTopic() != null) {
            source.require(
                    ClientRole.PRODUCER,
                    route.key("dlq-topic") + "=" + route.failures().deadLetterTopic());
        }
        if (route.syncGroups() != null) {
            target.require(
                    ClientRole.CONSUMER,
                    route.key("sync-groups") + "="
                            + StringUtils.collectionToCommaDelimitedString(route.syncGroupEntries()));
        }
        if (route.delivery() == DeliveryMode.EXACTLY_ONCE) {
            target.require(ClientRole.CONSUMER, route.key("delivery") + "=exactly-once");
        }
    }
}
