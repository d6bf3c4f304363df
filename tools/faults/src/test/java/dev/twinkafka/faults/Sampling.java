package dev.twinkafka.faults;

/** Halves a list of long cases. */
public final class Sampling {

    private Sampling() {}

    /** Every second case, from the one that {@code -Dmatrix.seed} picks. With {@code -Dmatrix.all}, each. */
    public static boolean picks(int number) {
        return System.getProperty("matrix.all") != null
                || Math.floorMod(number - Integer.getInteger("matrix.seed", 0), 2) == 0;
    }
}
