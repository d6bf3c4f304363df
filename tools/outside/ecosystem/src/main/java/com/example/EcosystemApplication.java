package com.example;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.util.Assert;

/** One record goes through Kafka Streams and Cloud Stream's binder on the primary, and over a route to the secondary. */
@SpringBootApplication
@EnableKafkaStreams
public class EcosystemApplication {

    private final CompletableFuture<String> arrived = new CompletableFuture<>();

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        try (var context = SpringApplication.run(EcosystemApplication.class, args)) {
            context.getBean(KafkaTemplate.class)
                    .send(context.getBean(NewTopic.class).name(), "word");
            String result = context.getBean(EcosystemApplication.class).arrived.get(90, TimeUnit.SECONDS);
            Assert.state(result.equals("WORD!"), "The secondary got " + result);
            System.out.println("All is well");
        }
    }

    @Bean
    NewTopic words(@Value("${run}") String run) {
        return new NewTopic(run + "-words", 1, (short) 1);
    }

    @Bean
    KStream<String, String> upper(StreamsBuilder builder, @Value("${run}") String run) {
        KStream<String, String> words = builder.stream(run + "-words", Consumed.with(Serdes.String(), Serdes.String()));
        words.mapValues(word -> word.toUpperCase(Locale.ROOT))
                .to(run + "-upper", Produced.with(Serdes.String(), Serdes.String()));
        return words;
    }

    @Bean
    Function<String, String> exclaim() {
        return word -> word + "!";
    }

    @KafkaListener(
            groupId = "${run}",
            topics = "${run}-done",
            containerFactory = "secondaryKafkaListenerContainerFactory",
            properties = "auto.offset.reset=earliest")
    void onSecondary(String word) {
        arrived.complete(word);
    }
}
