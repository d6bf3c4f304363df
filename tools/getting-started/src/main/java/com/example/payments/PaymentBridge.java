package com.example.payments;

import dev.twinkafka.listener.BridgeListener;
import org.springframework.stereotype.Component;

@Component
class PaymentBridge {

    record Payment(String id, int cents, String cardNumber) {}

    record CloudPayment(String id, int cents) {}

    @BridgeListener(id = "payments", topics = "payments", dlqTopic = "payments.dlq")
    CloudPayment toCloud(Payment payment) {
        return new CloudPayment(payment.id(), payment.cents());
    }
}
