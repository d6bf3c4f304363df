package dev.twinkafka.sample;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.listener.BridgeListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** A bridge in code: it reads the secondary cluster, and its result is written to the primary. */
@Component
class ConfirmationBridge {

    private static final Logger LOG = LoggerFactory.getLogger(ConfirmationBridge.class);

    @BridgeListener(
            id = "confirmations",
            from = Side.SECONDARY,
            topics = "confirmations.cloud",
            targetTopic = "confirmations.onprem",
            dlqTopic = "confirmations.cloud.dlq")
    Confirmation toOnPrem(Confirmation confirmation) {
        LOG.info("Order {}: 3. the answer is picked up by the @BridgeListener", confirmation.orderId());
        return confirmation;
    }
}
