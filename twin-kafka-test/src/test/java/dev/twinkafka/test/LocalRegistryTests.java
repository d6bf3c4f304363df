package dev.twinkafka.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalRegistryTests {

    @Test
    void givesOneSchemaOneIdWhateverItsLayoutOrSubject() {
        try (LocalRegistry registry = LocalRegistry.builder().firstId(7).start()) {
            assertThat(registry.register("a", "{\"type\":\"string\"}")).isEqualTo(7);
            assertThat(registry.register("b", "{ \"type\": \"string\" }")).isEqualTo(7);
            assertThat(registry.register("a", "\"long\"")).isEqualTo(8);
            assertThat(registry.register(":.other:a", "\"int\""))
                    .as("a context counts for itself")
                    .isEqualTo(7);
        }
    }

    @Test
    void keepsItsSchemasInItsFile(@TempDir Path folder) throws Exception {
        LocalRegistry.Builder builder = LocalRegistry.builder().dataFile(folder.resolve("new/schemas.json"));
        try (LocalRegistry registry = builder.start()) {
            registry.register("a/b", "\"long\"");
        }
        try (LocalRegistry registry = builder.start()) {
            assertThat(get(registry, "/subjects/a%2Fb/versions/latest").body()).contains("\"id\":1", "long");
        }
    }

    @Test
    void failsAndRecoversOnDemand() throws Exception {
        try (LocalRegistry registry = LocalRegistry.builder().start()) {
            registry.failWith(503);
            assertThat(get(registry, "/subjects").statusCode()).isEqualTo(503);
            registry.recover();
            registry.stop();
            assertThatThrownBy(() -> get(registry, "/subjects")).isInstanceOf(ConnectException.class);
            registry.start();
            assertThat(get(registry, "/schemas/ids/1").body()).contains("40403");
        }
    }

    private static HttpResponse<String> get(LocalRegistry registry, String path) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(registry.url() + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }
}
