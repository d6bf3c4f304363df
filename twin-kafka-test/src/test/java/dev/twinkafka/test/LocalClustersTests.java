package dev.twinkafka.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class LocalClustersTests {

    @Test
    void servesTwoClustersUntilItIsStopped(@TempDir Path data) throws Exception {
        int primary = Ports.free();
        int secondary = Ports.free();
        Process program =
                launch("--primary-port", "" + primary, "--secondary-port=" + secondary, "--data-dir", data.toString());
        try {
            List<String> lines = program.inputReader()
                    .lines()
                    .takeWhile(line -> !line.startsWith("Ready"))
                    .toList();
            assertThat(lines).as("quiet output").hasSize(5);
            assertThat(clusterId(primary)).isNotEqualTo(clusterId(secondary));
            assertThat(data.toFile().list()).containsExactlyInAnyOrder("primary", "secondary");
        } finally {
            program.destroy();
            program.waitFor();
        }
    }

    @Test
    void saysWhichOptionMovesAPortThatIsInUse() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName(Ports.HOST))) {
            Process program = launch("--primary-port=0", "--secondary-port=" + taken.getLocalPort());
            assertThat(program.inputReader().lines())
                    .singleElement()
                    .asString()
                    .contains("Port " + taken.getLocalPort(), "already in use", "--secondary-port");
            assertThat(program.waitFor()).isEqualTo(1);
        }
    }

    @Test
    void defaultsToTheAddressesThatTheStarterDefaultsTo() {
        assertThat(ProgramOptions.parse().ports())
                .containsEntry("--primary-port", 9092)
                .containsEntry("--secondary-port", 8092);
    }

    @Test
    void oneClusterAloneTakesOnlyItsOwnPorts() {
        assertThat(ProgramOptions.parse("--only", "secondary").ports().values()).containsExactly(8092, 8081);
    }

    @ParameterizedTest
    @CsvSource({
        "--port=1,Unknown option '--port'",
        "--primary-port=x,a port is a number",
        "--primary-port=70000,a port is a number",
        "--data-dir,needs a value",
        "--only=third,takes primary or secondary",
        "--primary-port=8092,so is another port"
    })
    void refusesABadCommandLine(String argument, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProgramOptions.parse(argument))
                .withMessageContaining(message);
    }

    private static Process launch(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                LocalClusters.class.getName()));
        command.addAll(List.of("--primary-registry-port=0", "--secondary-registry-port=0"));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private static String clusterId(int port) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + port))) {
            return admin.describeCluster().clusterId().get();
        }
    }
}
