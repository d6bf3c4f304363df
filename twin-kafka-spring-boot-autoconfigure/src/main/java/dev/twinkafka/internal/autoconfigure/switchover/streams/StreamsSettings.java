package dev.twinkafka.internal.autoconfigure.switchover.streams;

import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.cluster.settings.ConnectionKeys;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.clients.TiedClients;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;

/** A Kafka Streams application's own settings, and what becomes of them and of its clients on one cluster. */
record StreamsSettings(Map<String, Object> own) {

    private static final Pattern CLIENT_PREFIX =
            Pattern.compile("^(admin|producer|((main|restore|global)\\.)?consumer)\\.");

    static StreamsSettings of(Properties properties) {
        Map<String, Object> own = new HashMap<>();
        properties.forEach((key, value) -> own.put(key.toString(), value));
        return new StreamsSettings(own);
    }

    String applicationId() {
        return String.valueOf(own.get(StreamsConfig.APPLICATION_ID_CONFIG));
    }

    Path stateFolder() {
        return Path.of(
                        String.valueOf(own.getOrDefault(
                                StreamsConfig.STATE_DIR_CONFIG,
                                StreamsConfig.configDef().defaultValues().get(StreamsConfig.STATE_DIR_CONFIG))),
                        applicationId())
                .toAbsolutePath();
    }

    boolean readsFromBeginning() {
        return ofMainConsumer(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG)
                .map(reset -> reset.toString().strip().equalsIgnoreCase("earliest"))
                .orElse(true);
    }

    boolean namesRegistry() {
        return own.keySet().stream().anyMatch(key -> key.endsWith("registry.url"));
    }

    private Optional<Object> ofMainConsumer(String key) {
        return Stream.of(StreamsConfig.mainConsumerPrefix(key), StreamsConfig.consumerPrefix(key), key)
                .flatMap(each -> Stream.ofNullable(own.get(each)))
                .findFirst();
    }

    /** With that cluster's address and logins. Nothing of the primary's login goes to the standby. */
    Properties on(FollowingClients clients, TiedClients tied) {
        Map<String, Object> values = new HashMap<>(own);
        if (tied.onStandby()) {
            values = clients.settings(own, ClientRole.CONSUMER, true);
            values.keySet()
                    .removeIf(key -> CLIENT_PREFIX.matcher(key).find()
                            && ConnectionKeys.isConnection(
                                    CLIENT_PREFIX.matcher(key).replaceFirst("")));
            for (Map.Entry<String, Object> login :
                    ConnectionKeys.of(clients.cluster(true).producerSettings()).entrySet()) {
                values.put(StreamsConfig.producerPrefix(login.getKey()), login.getValue());
            }
        }
        // First, so that the application's own see no skipped record.
        List<Object> interceptors = new ArrayList<>(List.of(SkippingInterceptor.class.getName()));
        ofMainConsumer(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG)
                .ifPresent(theirs -> interceptors.addAll((List<?>)
                        ConfigDef.parseType(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, theirs, ConfigDef.Type.LIST)));
        values.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG), interceptors);
        values.put(StreamsConfig.mainConsumerPrefix(SkippingInterceptor.CLIENTS), tied);
        Properties properties = new Properties();
        properties.putAll(values);
        return properties;
    }

    static KafkaClientSupplier watched(KafkaClientSupplier supplier, TiedClients tied) {
        return new KafkaClientSupplier() {
            @Override
            public Admin getAdmin(Map<String, Object> settings) {
                return tied.watch(supplier.getAdmin(settings));
            }

            @Override
            public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
                return tied.watch(supplier.getProducer(settings), FollowingClients.acknowledgesEarly(settings));
            }

            @Override
            public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
                return tied.watch(supplier.getConsumer(settings));
            }

            @Override
            public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> settings) {
                return supplier.getRestoreConsumer(settings);
            }

            @Override
            public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> settings) {
                return supplier.getGlobalConsumer(settings);
            }
        };
    }
}
