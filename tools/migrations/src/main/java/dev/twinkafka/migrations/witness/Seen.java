package dev.twinkafka.migrations.witness;

import java.util.Base64;
import java.util.BitSet;

/** A state that shows a lost or a repeated update: the numbers that it has had, and how many of them came again. */
public record Seen(BitSet numbers, int repeats) {

    public static final String NOTHING = "0 ";

    public static Seen parse(String text) {
        String[] words = text.split(" ", 2);
        return new Seen(BitSet.valueOf(Base64.getDecoder().decode(words[1])), Integer.parseInt(words[0]));
    }

    /** The text of this state after one more number. */
    public String with(int number) {
        BitSet more = (BitSet) numbers.clone();
        more.set(number);
        return repeats + (numbers.get(number) ? 1 : 0) + " "
                + Base64.getEncoder().encodeToString(more.toByteArray());
    }
}
