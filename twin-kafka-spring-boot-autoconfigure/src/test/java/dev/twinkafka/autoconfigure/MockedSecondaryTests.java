package dev.twinkafka.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.test.TwinClusters;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest(classes = MockedSecondaryTests.Application.class, webEnvironment = SpringBootTest.WebEnvironment.NONE)
@DirtiesContext
class MockedSecondaryTests {

    @MockitoBean
    @Qualifier("secondary")
    private KafkaTemplate<?, ?> mock;

    @DynamicPropertySource
    static void addresses(DynamicPropertyRegistry properties) {
        TwinClusters.shared().properties().forEach((key, value) -> properties.add(key, () -> value));
    }

    @Test
    void aMockWithWildcardsReplacesOnlyTheSecondary(@Autowired Application application) {
        assertThat((Object) application.other()).isSameAs(mock);
        assertThat(Mockito.mockingDetails(application.plain()).isMock()).isFalse();
    }

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({ClustersAutoConfiguration.class, KafkaAutoConfiguration.class})
    record Application(
            KafkaTemplate<String, String> plain,
            @Qualifier("secondary") KafkaTemplate<String, String> other) {}
}
