package dev.twinkafka.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

@SpringBootTest(
        classes = EnableTwinClustersTests.Application.class,
        properties = "secondary.kafka.producer.bootstrap-servers=127.0.0.1:1")
@EnableTwinClusters(registries = true, clusters = "lake")
class EnableTwinClustersTests {

    @Autowired
    TwinClusters clusters;

    @Autowired
    Environment environment;

    @Test
    void pointsTheApplicationAtBothClusters() {
        assertThat(environment.getProperty("spring.kafka.bootstrap-servers"))
                .isEqualTo(clusters.primary().bootstrapServers());
        assertThat(environment.getProperty("secondary.kafka.bootstrap-servers"))
                .isEqualTo(environment.getProperty("secondary.kafka.producer.bootstrap-servers"))
                .isEqualTo(clusters.secondary().bootstrapServers());
        assertThat(clusters.primary().clusterId())
                .isNotEqualTo(clusters.secondary().clusterId());
    }

    @Test
    void oneClusterStopsAndRestartsWithoutTheOther() throws Exception {
        clusters.secondary().stop();
        clusters.primary().createTopic("only-here", 1);
        clusters.secondary().start();
        assertThat(clusters.secondary().admin().listTopics().names().get()).isEmpty();
    }

    @Test
    void sendsAndAwaitsRecordsInOneLineEach() {
        clusters.primary().send("lines", "one");
        clusters.primary().send("lines", "key", null);

        assertThat(clusters.primary().awaitValues("lines", 1))
                .as("all that is there")
                .containsExactly("one", null);
        assertThatThrownBy(() -> clusters.primary().awaitRecords("lines", 3, Duration.ofSeconds(2)))
                .hasMessageContaining("Expected 3 records in 'lines'");
        assertThatThrownBy(() -> clusters.secondary().awaitRecords("lines", 1, Duration.ZERO))
                .hasMessageContaining("the topic does not exist");
    }

    @Test
    void startsNamedClustersToo() {
        assertThat(environment.getProperty("twin-kafka.clusters.lake.kafka.consumer.bootstrap-servers"))
                .isEqualTo(clusters.cluster("lake").bootstrapServers());
        assertThat(environment.getProperty("twin-kafka.clusters.lake.schema.registry.url"))
                .isEqualTo(clusters.registry("lake").url());
        assertThat(clusters.registry("lake").register("first", "\"long\"")).isEqualTo(200_001);
        assertThatThrownBy(() -> clusters.cluster("lak")).hasMessageContaining("[primary, secondary, lake]");
    }

    @Test
    void givesEachClusterARegistryWithIdsOfItsOwn() {
        assertThat(environment.getProperty("schema.registry.url"))
                .isEqualTo(clusters.primaryRegistry().url());
        assertThat(environment.getProperty("secondary.schema.registry.url"))
                .isEqualTo(clusters.secondaryRegistry().url());
        assertThat(clusters.primaryRegistry().register("same", "\"long\""))
                .isNotEqualTo(clusters.secondaryRegistry().register("same", "\"long\""));
    }

    @Configuration
    static class Application {}
}
