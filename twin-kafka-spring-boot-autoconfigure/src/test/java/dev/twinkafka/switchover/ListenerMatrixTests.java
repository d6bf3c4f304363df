package dev.twinkafka.switchover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.test.LocalCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.event.ConsumerStoppingEvent;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaUtils;

/**
 * Every form of listener, with a backlog, against a move, a move back and an ordinary shutdown. All are in one application,
 * each with a topic and a group of its own. A cell is a form with a group protocol, and the seed chooses the third that always runs.
 */
@ResourceLock(Moving.HEAVY)
class ListenerMatrixTests {

    private static final long SEED = Long.getLong("matrix.seed", 1);

    private static final int BACKLOG = 600;

    @RegisterExtension
    final Rig rig = new Rig();

    private final List<Cell> cells = new ArrayList<>();

    private final List<String> sent = new ArrayList<>();

    private final List<DynamicTest> results = new ArrayList<>();

    private static final class Cell {

        final ListenerForm form;

        final String protocol;

        final String name;

        final FormListener listener = new FormListener();

        ListenerForm.Setup setup;

        Cell(ListenerForm form, String protocol, String name) {
            this.form = form;
            this.protocol = protocol;
            this.name = name;
        }
    }

    /** Registers the listeners before the application starts, as annotations would. */
    private record Forms(List<Cell> cells) implements ApplicationContextInitializer<GenericApplicationContext> {

        @Override
        public void initialize(GenericApplicationContext context) {
            context.registerBean(
                    DefaultKafkaConsumerFactoryCustomizer.class,
                    () -> factory -> factory.addPostProcessor(this::failingCommits));
            context.registerBean(
                    SmartInitializingSingleton.class,
                    () -> () -> cells.forEach(cell -> cell.setup =
                            cell.form.register(cell.name, cell.name, cell.protocol, cell.listener, context)));
            context.addApplicationListener(event -> {
                if (event instanceof ConsumerStoppingEvent stopping) {
                    cellOf(stopping.getContainer(MessageListenerContainer.class).getGroupId())
                            .listener
                            .finish();
                }
            });
        }

        private Cell cellOf(String group) {
            return cells.stream()
                    .filter(cell -> cell.name.equals(group))
                    .findFirst()
                    .orElseThrow();
        }

        @SuppressWarnings("unchecked")
        private <K, V> Consumer<K, V> failingCommits(Consumer<K, V> consumer) {
            ProxyFactory proxy = new ProxyFactory(consumer);
            proxy.addAdvice((MethodInterceptor) call -> {
                if (!call.getMethod().getName().equals("commitAsync")) {
                    return call.proceed();
                }
                Cell cell = cellOf(
                        KafkaUtils.getConsumerGroupId() != null
                                ? KafkaUtils.getConsumerGroupId()
                                : consumer.groupMetadata().groupId());
                return cell.setup.failsCommits && cell.listener.moving ? null : call.proceed();
            });
            return (Consumer<K, V>) proxy.getProxy();
        }
    }

    @TestFactory
    List<DynamicTest> aThirdOfTheCells() {
        return run(0);
    }

    @TestFactory
    @Tag("slow")
    @EnabledIfSystemProperty(named = "matrix.all", matches = ".*")
    List<DynamicTest> theSecondThird() {
        return run(1);
    }

    @TestFactory
    @Tag("slow")
    @EnabledIfSystemProperty(named = "matrix.all", matches = ".*")
    List<DynamicTest> theLastThird() {
        return run(2);
    }

    private List<DynamicTest> run(int third) {
        List<ListenerForm> forms = new ArrayList<>(List.of(ListenerForm.values()));
        Collections.shuffle(forms, new Random(SEED));
        for (int cell = third; cell < 2 * forms.size(); cell += 3) {
            ListenerForm form = forms.get(cell / 2);
            cells.add(new Cell(form, cell % 2 == 0 ? "classic" : "consumer", rig.name(form.name())));
        }
        Rig.get(rig.a
                .admin()
                .createTopics(cells.stream()
                        .map(cell -> new NewTopic(cell.name, 2, (short) 1))
                        .toList())
                .all());
        rig.start(Moving.ROUTES);
        Rig.App app = start();
        send(rig.a, 1, List.of("first", FormListener.ODD));
        awaitAll();
        Moving.awaitPossible(app, "secondary");

        moveWithBacklog(app, rig.a, "secondary");
        note("a move");
        moveWithBacklog(app, rig.b, "primary");
        note("a move back");

        beginBacklog(rig.a, Duration.ofMillis(30));
        List<MessageListenerContainer> containers =
                cells.stream().map(cell -> Moving.container(app, cell.name)).toList();
        app.close();
        assertThat(containers)
                .as("those that the shutdown did not wait for")
                .noneMatch(MessageListenerContainer::isChildRunning);
        cells.forEach(cell -> cell.listener.pace = Duration.ZERO);
        start();
        note("a shutdown");
        return results;
    }

    private Rig.App start() {
        return Moving.member(
                rig,
                new SpringApplicationBuilder().initializers(new Forms(cells)),
                List.of(),
                "spring.kafka.producer.transaction-id-prefix=~tx-");
    }

    private void moveWithBacklog(Rig.App app, LocalCluster from, String to) {
        beginBacklog(from, Duration.ofMillis(150));
        cells.forEach(cell -> cell.listener.moving = true);
        cells.stream()
                .filter(cell -> cell.setup.paused)
                .forEach(cell -> Moving.container(app, cell.name).pause());
        Moving.move(app, to);
        assertThat(cells.stream().filter(this::hasAll).map(cell -> cell.form))
                .as("those that moved with no backlog")
                .isEmpty();
        for (Cell cell : cells) {
            cell.listener.moving = false;
            cell.listener.pace = Duration.ZERO;
            // A resume wakes the consumer, which could fail a listener's own commit.
            if (cell.setup.paused) {
                Moving.container(app, cell.name).resume();
            }
        }
    }

    private void beginBacklog(LocalCluster cluster, Duration pace) {
        cells.forEach(cell -> cell.listener.pace = pace);
        int before = sent.size();
        send(cluster, 0, Rig.numbers(before, before + BACKLOG));
        await().until(() -> cells.stream().allMatch(cell -> cell.listener.processed.containsKey(sent.get(before + 2))));
    }

    /** In a transaction, so that each partition ends with a marker. */
    private void send(LocalCluster cluster, int partition, List<String> values) {
        Producer<byte[], byte[]> producer = rig.producer(cluster, Map.of("transactional.id", rig.name("writer")));
        producer.initTransactions();
        producer.beginTransaction();
        cells.forEach(cell -> values.forEach(value -> producer.send(Rig.record(cell.name, partition, "k", value))));
        producer.commitTransaction();
        sent.addAll(values);
    }

    private boolean hasAll(Cell cell) {
        return cell.listener.processed.containsKey(sent.get(sent.size() - 1));
    }

    private void awaitAll() {
        await().untilAsserted(() -> assertThat(
                        cells.stream().filter(cell -> !hasAll(cell)).map(cell -> cell.form))
                .isEmpty());
    }

    /** Keeps each cell's verdict on what has happened since the last. */
    private void note(String event) {
        awaitAll();
        List<String> recent = List.copyOf(sent.subList(results.isEmpty() ? 0 : sent.size() - BACKLOG, sent.size()));
        for (Cell cell : cells) {
            Map<String, Integer> processed = cell.listener.processed;
            // One that processes out of order may have a few to go.
            List<String> lost = await().atMost(Duration.ofSeconds(20))
                    .until(
                            () -> recent.stream()
                                    .filter(value -> !processed.containsKey(value))
                                    .toList(),
                            missing -> missing.isEmpty() || !cell.form.isUnordered());
            List<String> repeated = processed.keySet().stream()
                    .filter(value -> processed.put(value, 1) > 1)
                    .sorted()
                    .toList();
            results.add(DynamicTest.dynamicTest(cell.form + ", " + cell.protocol + ", " + event, () -> {
                assertThat(lost).as("lost").isEmpty();
                assertThat(repeated).as("repeated").isEmpty();
            }));
        }
    }
}
