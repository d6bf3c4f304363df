package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.test.TwinClusters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.mock.env.MockEnvironment;
import picocli.CommandLine;

class MirrorMakerOptionsTests {

    @TempDir
    Path folder;

    private final MockEnvironment environment = new MockEnvironment();

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            --whitelist a --abort.on.send.failure true       ; on-failure      ; block
            --whitelist a --abort.on.send.failure=FALSE      ; on-failure      ; skip
            --whitelist a --offset.commit.interval.ms 5000   ; commit-interval ; 5000ms
            --whitelist a --offset.commit.interval.ms 0      ; commit-interval ; 1ms
            --new.consumer --whitelist a                     ; topic-pattern   ; a
            --whitelist a --include b                        ; topic-pattern   ; b
            --whitelist 'a{1,3},b[,_]c,d\\,'                 ; topic-pattern   ; a{1,3},b[,_]c,d\\,
            --whitelist orders.(eu,us){1,2},b                ; topic-pattern   ; orders.(eu|us){1,2},b
            --blacklist a,b                                  ; topic-pattern   ; .*
            --blacklist a,b --whitelist c                    ; exclude-pattern ; a,b
            """)
    void flagSetsItsRouteKey(String flags, String key, String value) throws IOException {
        assertThat(settings("127.0.0.1:1", flags)).containsEntry("twin-kafka.routes.mirror." + key, value);
    }

    @ParameterizedTest
    @ExtendWith(OutputCaptureExtension.class)
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            --message.handler hunter2             ; --message.handler is not supported
            --message.handler.args=hunter2        ; --message.handler.args is not supported
            --consumer.rebalance.listener hunter2 ; --consumer.rebalance.listener is not supported
            --rebalance.listener.args=hunter2     ; --rebalance.listener.args is not supported
            plan --num.producers 2                ; --num.producers is not supported
            --queue.size=100                      ; --queue.size is not supported
            --some.password hunter2               ; Unknown option: '--some.password'
            --abort.on.send.failure maybe         ; '--abort.on.send.failure'
            --abort.on.send.failure true          ; needs all of
            veriffy                               ; Unknown command: 'veriffy'
            """)
    void otherFlagIsRefusedByName(String flags, String expected, CapturedOutput output) {
        assertThat(RunnerCommand.execute(flags.split(" "))).isEqualTo(ExitCodes.USAGE);
        assertThat(output.getErr().lines().findFirst().orElseThrow())
                .contains(expected)
                .doesNotContain("hunter2");
    }

    @Test
    void groupOfTheOldMirrorIsTakenOverWithItsResetAndItsPartitioning() throws IOException {
        String route = "twin-kafka.routes.mirror.";
        String file = "127.0.0.1:1\ngroup.id=old";

        assertThat(settings(file, "--whitelist a"))
                .containsEntry(route + "start", "old-mirror-maker")
                .containsEntry(route + "partitioning", "key");
        environment.setProperty(route + "partitioning", "preserve");
        assertThat(settings(file + "\nauto.offset.reset=earliest", "--whitelist a"))
                .containsEntry(route + "start", "old-mirror-maker:earliest")
                .doesNotContainKey(route + "partitioning");
    }

    @Test
    void oneAddressSpelledTwoWaysIsNoConflict() throws IOException {
        environment.setProperty("spring.kafka.bootstrap-servers", "127.0.0.1:2, SSL://127.0.0.1:1");

        assertThat(settings("\"PLAINTEXT://127.0.0.1:1,127.0.0.1:2\"", "--whitelist a"))
                .isNotEmpty();
        assertThatThrownBy(() -> settings("PLAINTEXT://127.0.0.1:3", "--whitelist a"))
                .isInstanceOf(InvalidSettingException.class);
    }

    @Test
    void oldCommandLineCopiesBetweenAddressesWithAProtocolBeforeThem() throws Exception {
        TwinClusters clusters = TwinClusters.shared();
        for (String topic : new String[] {"flags.aa", "flags.b", "flags.aaa"}) {
            clusters.primary().createTopic(topic, 1);
            Runner.fill(clusters.primary(), topic, 1, 0, 3);
        }
        Files.writeString(
                folder.resolve("c"),
                "bootstrap.servers=PLAINTEXT://" + clusters.primary().bootstrapServers());
        Files.writeString(
                folder.resolve("p"),
                "bootstrap.servers=plaintext://" + clusters.secondary().bootstrapServers());
        String line = "--consumer.config c --producer.config p --whitelist flags.a{1,2},flags.b --new.consumer "
                + "--abort.on.send.failure true --offset.commit.interval.ms 5000 --until-caught-up "
                + "--twin-kafka.group-prefix=flags --secondary.kafka.bootstrap-servers=PLAINTEXT://"
                + clusters.secondary().bootstrapServers();

        Runner.Result result = Runner.run(folder, line.split(" "));

        assertThat(result.exitCode()).as(result.err()).isZero();
        assertThat(Stream.of("flags.aa", "flags.b", "flags.aaa")
                        .map(topic ->
                                Runner.readAll(clusters.secondary(), topic).size()))
                .containsExactly(3, 3, 0);
    }

    private Map<String, Object> settings(String address, String flags) throws IOException {
        Path file = Files.writeString(folder.resolve("client.properties"), "bootstrap.servers=" + address);
        String[] arguments = Stream.concat(
                        Stream.of("--consumer.config=" + file, "--producer.config=" + file),
                        Stream.of(flags.split(" ")))
                .toArray(String[]::new);
        return CommandLine.populateCommand(new MirrorMakerOptions(), arguments).settings(environment);
    }
}
