package dev.twinkafka.internal.autoconfigure.route;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.autoconfigure.properties.KeyChecks;
import dev.twinkafka.internal.autoconfigure.properties.KnownKeys;
import dev.twinkafka.internal.autoconfigure.properties.TwinKafkaProperties;
import dev.twinkafka.internal.listener.Handlers;
import dev.twinkafka.internal.route.Action;
import dev.twinkafka.internal.route.Condition;
import dev.twinkafka.internal.route.Destination;
import dev.twinkafka.internal.route.RecordHandler;
import dev.twinkafka.internal.route.RuleSyntax;
import dev.twinkafka.internal.route.Rules;
import dev.twinkafka.internal.route.SyntaxException;
import dev.twinkafka.internal.route.Template;
import dev.twinkafka.internal.route.TopicSelection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds what one route does with its records: its rules, or else its one destination, with every reference resolved. */
final class RulesAssembler {

    private static final String RULE_FORM =
            "Write it as 'input.header.NAME(matcher) -> topic://NAME', with input.body, input.key or input.topic, "
                    + "and flow://, task://, drop or fail as other choices.";

    private final KeyChecks checks;

    private final TwinKafkaProperties.RouteKeys keys;

    private final TopicSelection topics;

    private final Map<String, TwinKafkaProperties.FlowKeys> flows;

    private final Handlers handlers;

    private final @Nullable RecordHandler method;

    RulesAssembler(
            KeyChecks checks,
            TwinKafkaProperties.RouteKeys keys,
            TopicSelection topics,
            Map<String, TwinKafkaProperties.FlowKeys> flows,
            Handlers handlers,
            @Nullable RecordHandler method) {
        this.checks = checks;
        this.keys = keys;
        this.topics = topics;
        this.flows = flows;
        this.handlers = handlers;
        this.method = method;
    }

    Rules assemble() {
        if (method != null && checks.text("handler", keys.handler()) != null) {
            throw checks.wrong(
                    "handler",
                    keys.handler(),
                    "the annotated method is this route's handler already",
                    "Remove the key.");
        }
        if (keys.rules().isEmpty()) {
            return new Rules(List.of(), destination(checks, keys.ownFlow(), method, null, null));
        }
        if (checks.text("target-topic", keys.targetTopic()) != null) {
            throw checks.wrong(
                    "target-topic",
                    keys.targetTopic(),
                    "the route's rules choose its targets",
                    "Remove it, and end the rules with 'default -> topic://" + keys.targetTopic() + "'.");
        }
        List<Rules.Rule> rules = new ArrayList<>();
        Action otherwise = null;
        for (int i = 0; i < keys.rules().size(); i++) {
            String key = "rules[" + i + "]";
            String text = keys.rules().get(i);
            checks.text(key, text);
            try {
                RuleSyntax rule = RuleSyntax.parse(text);
                Condition condition = rule.condition();
                if (condition != null) {
                    rules.add(new Rules.Rule(condition, action(rule)));
                } else if (otherwise == null) {
                    otherwise = action(rule);
                } else {
                    throw checks.wrong(key, text, "it is a second default rule", "Keep exactly one.");
                }
            } catch (SyntaxException e) {
                throw checks.wrong(key, text, String.valueOf(e.getMessage()), RULE_FORM);
            }
        }
        if (otherwise == null) {
            throw checks.wrong(
                    "rules",
                    keys.rules(),
                    "none of them is the default",
                    "Add one, such as 'default -> fail' or 'default -> drop'.");
        }
        return new Rules(List.copyOf(rules), otherwise);
    }

    private Action action(RuleSyntax rule) {
        return switch (rule.kind()) {
            case DROP -> Action.Terminal.DROP;
            case FAIL -> Action.Terminal.FAIL;
            case TOPIC ->
                destination(checks, keys.ownFlow(), method, rule.condition(), rule.topic(captures(rule.condition())));
            case FLOW -> {
                String name = flows.keySet().stream()
                        .filter(known -> KnownKeys.squash(known).equals(KnownKeys.squash(rule.argument())))
                        .findFirst()
                        .orElseThrow(() -> rule.unresolved(
                                RouteSettings.FLOWS + " has " + flows.keySet() + ", and no flow " + rule.argument()));
                yield destination(
                        new KeyChecks(RouteSettings.FLOWS + "." + name),
                        requireNonNull(flows.get(name)),
                        null,
                        rule.condition(),
                        null);
            }
            case TASK -> {
                try {
                    yield new Action.Task(usable(handlers.ofBean(rule.argument())));
                } catch (IllegalArgumentException e) {
                    throw rule.unresolved(String.valueOf(e.getMessage()));
                }
            }
        };
    }

    private Destination destination(
            KeyChecks at,
            TwinKafkaProperties.FlowKeys flow,
            @Nullable RecordHandler given,
            @Nullable Condition condition,
            @Nullable Template rulesTopic) {
        Set<String> captures = captures(condition);
        Template topic = rulesTopic != null
                ? rulesTopic
                : template(
                        at,
                        "target-topic",
                        requireNonNullElse(at.text("target-topic", flow.targetTopic()), "{topic}"),
                        text -> Template.parseTopic(text, captures));
        String key = at.text("target-key", flow.targetKey());
        String version = flow.schema().version().strip().toLowerCase(Locale.ROOT);
        if (!version.matches("latest|[1-9]\\d{0,8}")) {
            throw at.wrong(
                    "schema.version",
                    version,
                    "it is neither latest nor a version number",
                    "Set it to latest, or to a number from 1.");
        }
        RecordHandler handler = given != null ? given : bean(at, flow.handler());
        return new Destination(
                handler == null ? null : usable(handler),
                topic,
                topic.usesRecordContent(condition == null ? Set.of() : condition.contentCaptureNames()),
                key == null ? null : template(at, "target-key", key, text -> Template.parse(text, captures)),
                flow.partitioning(),
                keys.createTopics(),
                at.text("schema.subject", flow.schema().subject()),
                version);
    }

    private @Nullable RecordHandler bean(KeyChecks at, @Nullable String value) {
        String reference = at.text("handler", value);
        try {
            return reference == null ? null : handlers.ofBean(reference);
        } catch (IllegalArgumentException e) {
            throw at.wrong(
                    "handler",
                    reference,
                    String.valueOf(e.getMessage()),
                    "Name a bean that is a Function, Predicate or Consumer, or has one public method. "
                            + Handlers.USAGE);
        }
    }

    private RecordHandler usable(RecordHandler handler) {
        if (handler.needsSchema() && !keys.schema().enabled()) {
            throw checks.wrong(
                    "schema.enabled",
                    false,
                    "the handler takes an Avro type, which needs the value decoded",
                    "Set it to true.");
        }
        return handler;
    }

    private Set<String> captures(@Nullable Condition condition) {
        Set<String> names = new HashSet<>(topics.captureNames());
        names.addAll(condition == null ? Set.of() : condition.captureNames());
        return names;
    }

    private static Template template(KeyChecks at, String key, String text, Function<String, Template> parser) {
        try {
            return parser.apply(text);
        } catch (SyntaxException e) {
            throw at.wrong(
                    key,
                    text,
                    String.valueOf(e.getMessage()),
                    "Write text with variables in braces, such as '{source}.{topic}'.");
        }
    }
}
