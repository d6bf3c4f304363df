package dev.twinkafka.switchover;

import static dev.twinkafka.switchover.Moving.ROUTES;
import static dev.twinkafka.switchover.Moving.awaitPossible;
import static dev.twinkafka.switchover.Moving.awaitRefusal;
import static dev.twinkafka.switchover.Moving.member;
import static dev.twinkafka.switchover.Moving.move;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.OldBroker;
import dev.twinkafka.bridge.Rig;
import dev.twinkafka.switchover.Moving.Billing;
import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.kafka.core.KafkaTemplate;

/** Moves from clusters that are not the shared one's single broker of today. */
@Tag("slow")
class OtherBrokersTests {

    @RegisterExtension
    final Rig rig = new Rig();

    private final String orders = rig.name("orders");

    @Test
    @SuppressWarnings("unchecked")
    void applicationMovesFromABrokerThatListsNoGroupStatesAndBack() throws IOException {
        OldBroker old = rig.closeLater(new OldBroker());
        old.createTopic(orders, 1);
        old.send(orders, 0, Rig.numbers(0, 300));
        String address = "spring.kafka.bootstrap-servers=" + old.bootstrapServers();
        rig.start(Moving.and(ROUTES, address));
        Rig.App shop = member(rig, List.of(Billing.class), address, "billing=false");
        Billing billing = shop.context().getBean(Billing.class);
        KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);
        billing.slowFrom = 10;
        Moving.container(shop, "billing").start();

        move(shop, "secondary");
        Rig.get(template.send(orders, "300"));
        move(shop, "primary");
        Rig.get(template.send(orders, "301"));

        billing.slowFrom = Integer.MAX_VALUE;
        await().until(() -> billing.billed.contains("301"));
        assertThat(billing.billed()).isEqualTo(Rig.numbers(0, 302));
    }

    @Test
    @SuppressWarnings("unchecked")
    void moveWaitsForWhatALeaderAloneHasAcknowledged() {
        LocalCluster pair = rig.closeLater(LocalCluster.builder().brokers(2).start());
        Rig.get(pair.admin()
                .createTopics(List.of(
                        new NewTopic(orders, Map.of(0, List.of(0, 1))).configs(Map.of("min.insync.replicas", "2"))))
                .all());
        String address = "spring.kafka.bootstrap-servers=" + pair.bootstrapServers();
        rig.start(Moving.and(ROUTES, address));
        Rig.App shop = member(rig, List.of(Billing.class), address, "spring.kafka.producer.acks=1");
        KafkaTemplate<String, String> template = shop.context().getBean("kafkaTemplate", KafkaTemplate.class);
        awaitPossible(shop, "secondary");
        // With too few replicas in sync, the high watermark stands still as it does for one that lags.
        pair.stopBroker(1);
        Rig.numbers(0, 10).forEach(order -> Rig.get(template.send(orders, order)));

        awaitRefusal(shop, "secondary", "10 offsets behind in " + orders + "-0");

        pair.startBroker(1);
        move(shop, "secondary");
        Rig.get(template.send(orders, "10"));
        assertThat(rig.awaitValues(rig.b, orders, 11)).isEqualTo(Rig.numbers(0, 11));
    }
}
