package dev.twinkafka.shop;

import java.util.BitSet;

/** The numbered orders that one listener has received. */
final class Ledger {

    /** An order counts as lost once a later one has arrived without it. */
    record Count(int received, int lost, int repeated, int reordered) {}

    private final BitSet received = new BitSet();

    private int repeated;

    private int reordered;

    synchronized void enter(String order) {
        int number = Integer.parseInt(order);
        repeated += received.get(number) ? 1 : 0;
        reordered += !received.get(number) && number < received.length() ? 1 : 0;
        received.set(number);
    }

    synchronized Count count() {
        return new Count(received.cardinality(), received.length() - received.cardinality(), repeated, reordered);
    }
}
