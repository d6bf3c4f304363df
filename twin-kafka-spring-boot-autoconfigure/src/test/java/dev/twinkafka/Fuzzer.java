package dev.twinkafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.support.Printable;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Feeds a parser seeded mutations of good inputs. Each must give a result or the parser's own error, within bounded memory.
 * {@code -Dfuzz.rounds} and {@code -Dfuzz.seed} make a longer or another run.
 */
public final class Fuzzer {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 3_000);
    private static final long MAX_ALLOCATED_BYTES = 32 << 20;
    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<String> TOKENS = List.of(
            " ",
            ":",
            ",",
            "=",
            "-",
            "-1",
            "0",
            "99999999999999999999",
            "2147483647",
            "%",
            "%zz",
            "\n",
            "\\",
            "\\u",
            "${",
            "}",
            "{",
            "(",
            ")",
            "[",
            "]",
            "*",
            "\"",
            "'",
            "\0",
            "\u00ff\u00ff\u00ff\u00ff",
            "\u007f\u00ff\u00ff\u00ff");

    private Fuzzer() {}

    public static void texts(List<String> good, Consumer<String> parser, Class<?>... ownErrors) {
        bytes(
                good.stream().map(text -> text.getBytes(UTF_8)).toList(),
                input -> parser.accept(new String(input, UTF_8)),
                ownErrors);
    }

    public static void bytes(List<byte[]> good, Consumer<byte[]> parser, Class<?>... ownErrors) {
        good.forEach(input -> parser.accept(input.clone()));
        Random random = new Random(Long.getLong("fuzz.seed", 1));
        for (int round = 0; round < ROUNDS; round++) {
            byte[] input = mutation(good, random);
            String shown = "the input " + Printable.of(new String(input, StandardCharsets.ISO_8859_1), 500);
            long before = THREADS.getCurrentThreadAllocatedBytes();
            try {
                parser.accept(input);
            } catch (RuntimeException | Error e) {
                if (Stream.of(ownErrors).noneMatch(type -> type.isInstance(e)) || e.getMessage() == null) {
                    throw new AssertionError(e + " for " + shown, e);
                }
            }
            assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
                    .as("bytes allocated for %s", shown)
                    .isLessThan(MAX_ALLOCATED_BYTES);
        }
    }

    private static byte[] mutation(List<byte[]> good, Random random) {
        StringBuilder text = new StringBuilder(any(good, random));
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            int from = random.nextInt(text.length() + 1);
            int to = Math.min(text.length(), from + random.nextInt(9));
            String token = TOKENS.get(random.nextInt(TOKENS.size()));
            switch (random.nextInt(8)) {
                case 0 -> text.setLength(from);
                case 1 -> text.delete(from, to);
                case 2 -> text.replace(from, to, token);
                case 3 -> text.replace(from, from + token.length(), token);
                case 4 -> text.insert(from, text.substring(from, to).repeat(random.nextInt(20) == 0 ? 2_000 : 2));
                case 5 -> text.insert(from, any(good, random));
                default -> text.replace(from, from + 1, Character.toString(random.nextInt(256)));
            }
        }
        return text.toString().getBytes(StandardCharsets.ISO_8859_1);
    }

    private static String any(List<byte[]> good, Random random) {
        return new String(good.get(random.nextInt(good.size())), StandardCharsets.ISO_8859_1);
    }
}
