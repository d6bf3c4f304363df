package dev.twinkafka.internal.switchover.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the simulation can fail: each case changes one place in the protocol's source, compiles it, and runs seeds. */
@Tag("slow")
class PlantedFaultTests {

    private static final Path SOURCES = Path.of("src/main/java/dev/twinkafka/internal/switchover/protocol");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '@', textBlock = """
        a lease outlasts the others' patience @ Participant @ VALIDITY = Duration.ofSeconds(6) @ VALIDITY = Duration.ofSeconds(12) @ ONE_CLUSTER_TAKES_SENDS
        a commit counts after a call-off @ MoveLog @ equals(Move.COMMIT) && !move.ended() @ equals(Move.COMMIT) @ A_MOVE_IS_WHOLE|ONE_CLUSTER_TAKES_SENDS|NOTHING_IS_LEFT_BEHIND
        a callback's send is not flushed @ Stage @ quietAfterLateSends().equals(lateSends) @ hasStarted() @ NOTHING_IS_LEFT_BEHIND
        listeners need not rest @ Stage @ case PAUSE -> new Resting(); @ case PAUSE -> new Completed(List.of()); @ NOTHING_IS_LEFT_BEHIND
        only the command calls a move off @ Participant @ move == null || learning ? null @ move == null || !learning || learning ? null @ EVERY_WAIT_ENDS
        a consumer stays through two moves @ InstanceProtocol @ if (moved || missedTwo || last == null) @ if (last == null) @ ONE_CLUSTER_TAKES_SENDS
        a call-off is for one name of several @ Participant @ move.names(), move.id(), report.callOff() @ log.name(), move.id(), report.callOff() @ A_MOVE_IS_WHOLE
        a call-off counts after a deleted commit @ MoveLog @ orphans.addAll(moves.keySet()); @ ; @ A_MOVE_IS_WHOLE|ONE_CLUSTER_TAKES_SENDS|NOTHING_IS_LEFT_BEHIND
        """)
    void isFound(String fault, String type, String right, String wrong, String promise, @TempDir Path classes)
            throws Exception {
        String source = Files.readString(SOURCES.resolve(type + ".java"))
                .replaceAll("(?m)^\\s*//.*", "")
                .replaceAll("\\s+", " ");
        assertThat(source).containsOnlyOnce(right);
        Path planted = Files.writeString(classes.resolve(type + ".java"), source.replace(right, wrong));
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath,
                                "-d",
                                classes.toString(),
                                planted.toString()))
                .isZero();

        List<URL> locations = new ArrayList<>(List.of(classes.toUri().toURL()));
        for (String entry : classPath.split(File.pathSeparator)) {
            locations.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(locations.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Runnable seeds = (Runnable)
                    loader.loadClass(Seeds.class.getName()).getConstructor().newInstance();

            assertThatThrownBy(seeds::run)
                    .hasMessageMatching("(" + promise + "): .*")
                    .satisfies(broken -> System.out.println(fault + ": " + broken.getMessage()));
        }
    }

    /** It is loaded beside the changed class. */
    public static final class Seeds implements Runnable {

        @Override
        public void run() {
            LongStream.range(0, SimulationTests.SEEDS).forEach(seed -> new World(seed).run());
        }
    }
}
