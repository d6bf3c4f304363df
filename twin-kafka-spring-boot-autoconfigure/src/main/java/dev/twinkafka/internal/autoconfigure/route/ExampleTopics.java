package dev.twinkafka.internal.autoconfigure.route;

import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.route.TopicSelection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Topic names to try routes with before any cluster is asked. One that is made from a regex need not match it. */
final class ExampleTopics {

    private ExampleTopics() {}

    static Set<String> of(List<TopicSelection> selections) {
        Set<String> topics = new LinkedHashSet<>();
        selections.forEach(selection -> topics.addAll(selection.names()));
        List<String> regexes = selections.stream()
                .flatMap(selection -> selection.patternEntries().stream())
                .map(Pattern::pattern)
                .distinct()
                .toList();
        List<String> examples = regexes.stream().flatMap(ExampleTopics::like).toList();
        topics.addAll(examples);
        // A regex for a name's beginning and one for its end have a topic in common.
        regexes.stream()
                .filter(regex -> regex.matches("\\^?\\(?\\.[*+].+"))
                .flatMap(ExampleTopics::like)
                .forEach(end -> examples.forEach(beginning -> topics.add(beginning + end)));
        topics.removeIf(topic -> !TopicNames.isLegal(topic));
        return topics;
    }

    /** Takes each group's first choice, each class's first member, and each repeated part as seldom as it can but once. */
    private static Stream<String> like(String regex) {
        String plain = regex.replaceAll("\\(\\?[a-z]+\\)|\\(\\?<?[!=][^)]*\\)", "")
                .replaceAll("\\((?:\\?:|\\?<\\w+>)?([^()|]*)[^()]*\\)", "$1")
                .replaceAll("\\\\w|\\\\S|\\[\\^[^]]*]|(?<![\\\\\\[])\\.", "x")
                .replace("\\d", "0")
                .replaceAll("\\[\\\\?(.)[^]]*]", "$1");
        return Stream.of(Pattern.compile("(.)\\{([1-9]\\d?)[\\d,]*}")
                .matcher(plain)
                .replaceAll(counted -> "$1".repeat(Integer.parseInt(counted.group(2))))
                .replaceAll("\\\\[QE]|\\{[\\d,]*}|[\\\\()^$*+?]", "")
                .split("\\|"));
    }
}
