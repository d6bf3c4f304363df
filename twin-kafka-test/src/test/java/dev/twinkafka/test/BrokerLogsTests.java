package dev.twinkafka.test;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.core.spi.FilterReply;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BrokerLogsTests {

    @Test
    void brokersListOfSettingsIsDroppedAndAClientsIsKept() {
        LoggerContext logback = new LoggerContext();
        new BrokerLogs().onReset(logback);

        assertThat(Stream.of("KafkaConfig values: ", "ProducerConfig values: ")
                        .map(text -> logback.getTurboFilterList()
                                .getTurboFilterChainDecision(
                                        null, logback.getLogger("shared"), Level.INFO, text, null, null)))
                .containsExactly(FilterReply.DENY, FilterReply.NEUTRAL);
    }

    @Test
    void brokersLogOnlyErrorsUnlessTheUserHasChosenALevel() {
        LoggerContext logback = new LoggerContext();
        logback.getLogger("ROOT").setLevel(Level.INFO);
        logback.getLogger("state.change.logger").setLevel(Level.DEBUG);

        new BrokerLogs().onReset(logback);

        assertThat(Stream.of(
                                "kafka.server.BrokerServer",
                                "org.apache.kafka.raft.QuorumState",
                                "state.change.logger",
                                "org.apache.kafka.clients.Metadata")
                        .map(name -> logback.getLogger(name).getEffectiveLevel()))
                .containsExactly(Level.ERROR, Level.ERROR, Level.DEBUG, Level.INFO);
    }
}
