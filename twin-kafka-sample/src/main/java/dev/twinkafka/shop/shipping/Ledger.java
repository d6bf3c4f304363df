package dev.twinkafka.shop.shipping;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Counts what reaches the end of the chain, so that a fault in any of its three services shows here. */
@RestController
final class Ledger {

    /** @param reordered payments that came after a later one of the same customer */
    record Count(int shipped, int lost, int repeated, int reordered) {}

    private final Map<String, Integer> latestByCustomer = new HashMap<>();
    private final BitSet paid = new BitSet();
    private final BitSet shipped = new BitSet();
    private final BitSet repeated = new BitSet();
    private int reordered;

    synchronized void paid(String customer, int order) {
        boolean late = latestByCustomer.merge(customer, order, Math::max) > order;
        reordered += late && !paid.get(order) ? 1 : 0;
        enter(paid, order);
    }

    synchronized void shipped(int order) {
        enter(shipped, order);
    }

    private void enter(BitSet orders, int order) {
        if (orders.get(order)) {
            repeated.set(order);
        }
        orders.set(order);
    }

    /** @param placed how many orders are due. Each of them counts as lost until it is shipped */
    @GetMapping("/count")
    synchronized Count count(@RequestParam(defaultValue = "0") int placed) {
        int due = Math.max(0, placed);
        return new Count(
                shipped.cardinality(), due - shipped.get(0, due).cardinality(), repeated.cardinality(), reordered);
    }
}
