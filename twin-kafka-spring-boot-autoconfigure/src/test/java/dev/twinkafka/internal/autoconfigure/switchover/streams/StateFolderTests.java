package dev.twinkafka.internal.autoconfigure.switchover.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.ClusterIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateFolderTests {

    private static final ClusterIdentity OLD = new ClusterIdentity("old", "");
    private static final ClusterIdentity NEW = new ClusterIdentity("new", "");
    private static final Instant NOW = Instant.ofEpochSecond(1_000);

    @TempDir
    Path stateDir;

    private StateFolder folder;
    private Path store;

    @BeforeEach
    void runOnTheOldCluster() throws IOException {
        folder = new StateFolder(stateDir.resolve("app"));
        store = Files.createDirectories(stateDir.resolve("app/0_0"));
    }

    private void leave() throws IOException {
        folder.takeFor(OLD, true, NOW, topics -> Map.of());
        folder.closedOn(OLD, Map.of("changelog", "1"), NOW.plusSeconds(60));
        folder.takeFor(NEW, false, NOW, topics -> Map.of());
        assertThat(store).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"59,1,true", "60,1,false", "59,2,false"})
    void stateComesBackUnlessTombstonesMayBeGoneOrItsChangelogIsAnother(int seconds, String id, boolean back)
            throws IOException {
        leave();
        Path newer = Files.createDirectories(stateDir.resolve("app/1_0"));

        folder.takeFor(OLD, false, NOW.plusSeconds(seconds), topics -> Map.of("changelog", id));

        assertThat(Files.exists(store)).isEqualTo(back);
        assertThat(newer).doesNotExist();
        assertThat(stateDir).isDirectoryNotContaining("glob:**/app@*");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stateWithNoNoteIsKeptOnlyBeforeTheFirstMove(boolean adopting) throws IOException {
        folder.takeFor(OLD, adopting, NOW, topics -> Map.of());

        assertThat(Files.exists(store)).isEqualTo(adopting);
    }

    @Test
    void stateThatWasNotClosedCleanlyIsKeptOnlyOnItsOwnCluster() throws IOException {
        folder.takeFor(OLD, true, NOW, topics -> Map.of());
        folder.takeFor(OLD, false, NOW, topics -> Map.of());
        assertThat(store).exists();

        folder.takeFor(NEW, false, NOW, topics -> Map.of());
        folder.takeFor(OLD, false, NOW, topics -> Map.of());

        assertThat(store).doesNotExist();
    }
}
