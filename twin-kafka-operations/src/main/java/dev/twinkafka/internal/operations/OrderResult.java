package dev.twinkafka.internal.operations;

import java.util.List;

/**
 * What became of an operator's order.
 *
 * @param message what happened, or why not
 * @param acknowledged the members of the route's group that have taken it up
 * @param silent those that have not
 * @param letters for a replay, the dead letters that it is of
 */
public record OrderResult(
        String route,
        String message,
        List<String> acknowledged,
        List<String> silent,
        List<WaitingLetters.Letter> letters,
        Verdict verdict) {}
