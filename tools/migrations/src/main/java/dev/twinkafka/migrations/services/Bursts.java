package dev.twinkafka.migrations.services;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.witness.Journal;
import dev.twinkafka.migrations.witness.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Writes numbered records in bursts, so that listeners often have a backlog. It rests while a file says so. */
public record Bursts(Path folder, String life, String topic) {

    static final int SIZE = 8;
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    /** @param burst writes those ids, and notes what became of them */
    public void write(BooleanSupplier goesOn, Consumer<List<String>> burst) {
        for (int next = 0; goesOn.getAsBoolean(); Time.pause(INTERVAL)) {
            if (!Files.exists(restFile(folder, topic))) {
                burst.accept(IntStream.range(next, next + SIZE)
                        .mapToObj(number -> life + ":" + number)
                        .toList());
                next += SIZE;
            }
        }
    }

    /** Has all writers of a topic rest from now on. */
    public static void rest(Path folder, String topic) {
        try {
            Files.writeString(restFile(folder, topic), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path restFile(Path folder, String topic) {
        return folder.resolve(topic + ".rest");
    }

    public ProducerRecord<String, String> recordOf(String id) {
        return new ProducerRecord<>(topic, Topics.partitionOf(id), Topics.keyOf(id), id);
    }

    /** @param send returns its acknowledgement */
    public void each(List<String> ids, Function<String, CompletableFuture<?>> send) {
        for (String id : ids) {
            long began = System.currentTimeMillis();
            try {
                send.apply(id).whenComplete((result, error) -> note(List.of(id), began, "send", error));
            } catch (RuntimeException e) {
                note(List.of(id), began, "send", e);
            }
        }
    }

    void note(List<String> ids, long began, String what, @Nullable Throwable error) {
        Journal journal = new Journal(folder, life);
        long now = System.currentTimeMillis();
        for (String id : ids) {
            if (error == null) {
                journal.write(began, Journal.Kind.ACKNOWLEDGED, topic, id, Long.toString(now));
            } else {
                journal.write(
                        now,
                        Journal.Kind.FAILED,
                        topic,
                        id,
                        what + " " + NestedExceptionUtils.getMostSpecificCause(error));
            }
        }
    }
}
