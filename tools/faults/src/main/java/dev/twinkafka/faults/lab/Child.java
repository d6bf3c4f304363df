package dev.twinkafka.faults.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** A JVM that this one started, and that ends with it however it ends. */
public final class Child implements AutoCloseable {

    /** For JVMs that start often and whose speed is not measured. */
    public static final List<String> LIGHT = List.of("-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** A shutdown hook misses SIGKILL. This shell sees its input close, and is told when there is nothing left to end. */
    private static final String GUARD = "trap '' INT TERM HUP; read ended || kill -s KILL $0";

    private final Process process;

    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /** Starts a main class from this JVM's class path. */
    public static Child start(Path log, List<String> jvmOptions, Class<?> main, List<String> arguments) {
        return start(log, jvmOptions, List.of("-cp", System.getProperty("java.class.path"), main.getName()), arguments);
    }

    public static Child start(Path log, List<String> jvmOptions, List<String> program, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        Stream.of(jvmOptions, program, arguments).forEach(command::addAll);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        // Settings in the caller's environment must not point a child at real clusters.
        builder.environment().keySet().retainAll(Set.of("PATH", "HOME", "LANG", "TZ"));
        try {
            Process process = builder.start();
            guard(process);
            return new Child(process, log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void guard(Process process) throws IOException {
        try {
            Process guard = new ProcessBuilder("sh", "-c", GUARD, String.valueOf(process.pid())).start();
            process.onExit().thenRun(() -> {
                try (PrintStream input = new PrintStream(guard.getOutputStream())) {
                    input.println();
                }
            });
        } catch (IOException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** Returns once the log holds the text. */
    public void awaitOutput(String text) {
        if (!Time.within(PATIENCE, () -> hasWritten(text))) {
            throw new IllegalStateException("A process did not become ready. See " + log);
        }
    }

    private boolean hasWritten(String text) {
        requireAlive();
        try {
            return Files.readString(log, ISO_8859_1).contains(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw new IllegalStateException("A process ended with status " + process.exitValue() + ". See " + log);
        }
    }

    /** Empty if it has not ended within the limit. */
    public OptionalInt awaitExit(Duration limit) {
        return Time.within(limit, () -> !process.isAlive()) ? OptionalInt.of(process.exitValue()) : OptionalInt.empty();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public void freeze() {
        signal("STOP");
    }

    public void freezeFor(Duration length) {
        freeze();
        Time.pause(length);
        thaw();
    }

    public void thaw() {
        signal("CONT");
    }

    private void signal(String name) {
        requireAlive();
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start();
            if (Time.result(kill.onExit()).exitValue() != 0) {
                throw new IllegalStateException("Cannot send SIG" + name + " to " + process.pid());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGTERM, and says whether that was enough within the limit. The process is gone either way. */
    public boolean stop(Duration limit) {
        process.destroy();
        boolean ended = awaitExit(limit).isPresent();
        close();
        return ended;
    }

    /** Sends SIGKILL and waits for the end. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
