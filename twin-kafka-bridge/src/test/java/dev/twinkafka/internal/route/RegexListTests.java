package dev.twinkafka.internal.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RegexListTests {

    /** Each is one entry, whatever commas it holds. */
    private static final List<String> WHOLE = List.of(
            "a",
            "a{1,2}",
            "a{2,}b",
            "[a,]",
            "[],b]",
            "[^],a]",
            "[a[,b],]",
            "[(]",
            "[{]a",
            "a]",
            "b}",
            "\\,",
            "\\\\",
            "\\(a",
            "\\[",
            "\\c,",
            "(a,b)",
            "([)],b)",
            "\\Qa,(\\E",
            "(?i)ab",
            "a|b",
            "(a)\\1",
            "(b)(a)\\2\\11",
            "(?<n>a)b\\k<n>",
            "(?<n>b)(?<!a)",
            "[(?<n>]",
            "(?x) a b");

    /** These can only end a comma list. */
    private static final List<String> OPEN_ENDED = List.of("\\Qab", "(?x) b a # backwards");

    private static final List<String> NAMES = List.of(
            "", "a", "A", "b", "B", "aa", "ab", "AB", "ba", "bb", "aab", "aba", "baab1", "baa", ",", "a,b", "a b", "g",
            "x", "(a");

    @Test
    void onlyTopLevelCommasSplit() {
        Random random = new Random(31);
        for (int i = 0; i < 2_000; i++) {
            List<String> entries = some(random, WHOLE);
            String text = String.join(List.of(",", ", ", " ,\n", ",,").get(random.nextInt(4)), entries);

            assertThat(RegexList.split(text + (random.nextBoolean() ? "," : "")))
                    .as(text)
                    .isEqualTo(entries);
        }
    }

    @Test
    void wholeMatchesJustWhatAnEntryMatchesOnItsOwn() {
        Random random = new Random(32);
        List<String> all = Stream.concat(WHOLE.stream(), OPEN_ENDED.stream()).toList();
        for (int i = 0; i < 2_000; i++) {
            List<Pattern> entries =
                    some(random, all).stream().map(Pattern::compile).toList();

            assertThat(NAMES.stream()
                            .filter(RegexList.anyOf(entries).asMatchPredicate())
                            .toList())
                    .as("%s", entries)
                    .isEqualTo(NAMES.stream()
                            .filter(name -> entries.stream()
                                    .anyMatch(entry -> entry.matcher(name).matches()))
                            .toList());
        }
    }

    private static List<String> some(Random random, List<String> choices) {
        return random.ints(1 + random.nextInt(5), 0, choices.size())
                .mapToObj(choices::get)
                .toList();
    }
}
