package dev.twinkafka.internal.route;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An ordered list of conditions, of which the first that matches wins, and what happens otherwise. */
public record Rules(List<Rule> rules, Action otherwise) {

    public record Rule(Condition condition, Action action) {}

    /** A rule's verdict on one record. */
    public record Match(Action action, Map<String, String> captures) {}

    public boolean conditional() {
        return !rules.isEmpty();
    }

    public List<Action> actions() {
        return Stream.concat(rules.stream().map(Rule::action), Stream.of(otherwise))
                .toList();
    }

    public Match decide(RuleInput input) {
        for (Rule rule : rules) {
            Map<String, String> captures = rule.condition().match(input);
            if (captures != null) {
                return new Match(rule.action(), captures);
            }
        }
        return new Match(otherwise, Map.of());
    }
}
