package dev.twinkafka.shop.reports;

import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.support.serializer.JacksonJsonSerde;

/** Counts the invoices of each hundred orders, with Kafka Streams. That takes a repartition topic, a store and its changelog. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableKafkaStreams
public class ReportsService {

    static final String STORE = "hundreds";

    private static final String INVOICES = "shop.invoices";

    record Invoice(int order, int cents) {}

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(ReportsService.class)
                .properties("spring.config.name=reports")
                .run(arguments);
    }

    @Bean
    static NewTopic invoices() {
        return TopicBuilder.name(INVOICES).partitions(3).build();
    }

    @Bean
    KTable<Integer, Long> hundreds(StreamsBuilder builder) {
        JacksonJsonSerde<Invoice> json =
                new JacksonJsonSerde<>(Invoice.class).noTypeInfo().ignoreTypeHeaders();
        return builder.stream(INVOICES, Consumed.with(Serdes.String(), json))
                .groupBy((key, invoice) -> invoice.order() / 100, Grouped.with(Serdes.Integer(), json))
                .count(Materialized.as(STORE));
    }
}
