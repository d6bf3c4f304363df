package dev.twinkafka.internal.autoconfigure.properties;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BootVersionCheckTests {

    @ParameterizedTest
    @CsvSource({
        "3.4.9,true,false,needs Spring Boot 3.5",
        "3.5.16,false,true,with dev.twinkafka:twin-kafka-spring-boot3-starter",
        "3.5.16,true,true,with dev.twinkafka:twin-kafka-spring-boot3-starter",
        "4.0.1,true,false,with dev.twinkafka:twin-kafka-spring-boot-starter"
    })
    void namesWhatFits(String version, boolean boot3Starter, boolean boot4Kafka, String advice) {
        assertThatThrownBy(() -> BootVersionCheck.check(version, boot3Starter, boot4Kafka))
                .hasMessageContaining(advice);
    }
}
