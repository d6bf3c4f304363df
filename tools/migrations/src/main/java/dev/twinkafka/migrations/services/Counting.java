package dev.twinkafka.migrations.services;

import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Seen;
import dev.twinkafka.migrations.witness.Topics;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

/** A topology of Kafka Streams that repartitions the orders by their writer, and keeps their numbers in RocksDB. */
@EnableKafkaStreams
final class Counting {

    @Bean
    KStream<String, String> totals(StreamsBuilder builder) {
        Serde<String> text = Serdes.String();
        KStream<String, String> totals = builder.stream(Topics.ORDERS, Consumed.with(text, text))
                .groupBy((key, id) -> Journal.writerOf(id), Grouped.with(text, text))
                .aggregate(
                        () -> Seen.NOTHING,
                        (writer, id, seen) -> Seen.parse(seen).with(Journal.numberOf(id)),
                        Materialized.with(text, text))
                .toStream();
        totals.to(Topics.TOTALS, Produced.with(text, text));
        return totals;
    }

    @Bean
    StreamsBuilderFactoryBeanConfigurer threadsAreReplaced() {
        return bean -> bean.setStreamsUncaughtExceptionHandler(
                error -> StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD);
    }
}
