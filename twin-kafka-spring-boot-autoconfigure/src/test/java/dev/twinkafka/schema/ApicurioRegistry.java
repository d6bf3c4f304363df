package dev.twinkafka.schema;

import static org.awaitility.Awaitility.await;

import dev.twinkafka.test.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** A real registry, as a process of its own on a free loopback port. */
final class ApicurioRegistry implements AutoCloseable {

    private final int port = LocalCluster.freePort();

    private final Process process;

    ApicurioRegistry(Path jar, Path log) throws IOException {
        this.process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-Dquarkus.http.host=127.0.0.1",
                        "-Dquarkus.http.port=" + port,
                        "-jar",
                        jar.toString())
                .directory(log.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    String url() {
        return "http://127.0.0.1:" + port + "/apis/ccompat/v6";
    }

    /** Waits until the registry answers. */
    SchemaRegistryClient client() {
        SchemaRegistryClient client = Fixtures.client(url());
        await().atMost(Duration.ofSeconds(120))
                .failFast("Apicurio exited", () -> !process.isAlive())
                .ignoreExceptionsInstanceOf(RegistryUnavailableException.class)
                .untilAsserted(client::subjects);
        return client;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
