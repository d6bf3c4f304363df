package dev.twinkafka.migrations.witness;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What the witness has counted, and what it holds against the product. Any thread may use it. */
public final class Findings {

    private static final int EXAMPLES = 5;

    public enum Wrong {
        LOST,
        REPEATED,
        REORDERED,
        ABORTED_BUT_SEEN,
        FAILED_SEND,
        FALSE_LIGHT,
        STUCK
    }

    private final Map<String, Long> counts = new TreeMap<>();
    private final Map<Wrong, Map<String, List<String>>> wrongs = new EnumMap<>(Wrong.class);

    public void count(String what) {
        count(what, 1);
    }

    public synchronized void count(String what, long times) {
        counts.merge(what, times, Long::sum);
    }

    /** Of all that begins with the text. */
    public synchronized long counted(String prefix) {
        return counts.entrySet().stream()
                .filter(each -> each.getKey().startsWith(prefix))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    public synchronized long counted(Wrong wrong) {
        return wrongs.getOrDefault(wrong, Map.of()).values().stream()
                .mapToLong(List::size)
                .sum();
    }

    /** @param subject a group, a topic or a light */
    public synchronized void add(Wrong wrong, String subject, String example) {
        wrongs.computeIfAbsent(wrong, absent -> new TreeMap<>())
                .computeIfAbsent(subject, absent -> new ArrayList<>())
                .add(example);
    }

    public synchronized Set<String> subjectsOf(Wrong wrong) {
        return Set.copyOf(wrongs.getOrDefault(wrong, Map.of()).keySet());
    }

    public synchronized void addAll(Findings other) {
        other.counts.forEach(this::count);
        other.wrongs.forEach((wrong, subjects) ->
                subjects.forEach((subject, examples) -> examples.forEach(example -> add(wrong, subject, example))));
    }

    synchronized void forget(Wrong wrong) {
        wrongs.remove(wrong);
    }

    public synchronized boolean passed() {
        return wrongs.isEmpty();
    }

    @Override
    public synchronized String toString() {
        StringBuilder text = new StringBuilder("| What | Times |\n|---|---|\n");
        counts.forEach((what, times) -> text.append(String.format(Locale.ROOT, "| %s | %,d |%n", what, times)));
        wrongs.forEach((wrong, subjects) -> subjects.forEach((subject, examples) -> {
            text.append(String.format(Locale.ROOT, "%n%s, %s: %,d%n", wrong, subject, examples.size()));
            examples.stream()
                    .limit(EXAMPLES)
                    .forEach(example -> text.append("- ").append(example).append('\n'));
        }));
        return text.toString();
    }
}
