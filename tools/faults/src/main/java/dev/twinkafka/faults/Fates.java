package dev.twinkafka.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** The handler of the transformed route. It filters some records, and fails others until it is healed. */
public final class Fates implements Predicate<ConsumerRecord<byte[], byte[]>> {
    static final String BEAN = "fates";
    static final String HEADER = "fate";
    static final String HEALED = "healed";

    /** What the transformed route is to do with a record. */
    enum Fate {
        COPY,
        /** By a rule. */
        DROP,
        /** By the handler. */
        FILTER,
        /** It arrives only with the replay of the dead letters. */
        FAIL;

        static Fate of(int number) {
            return number % 100 == 7 ? DROP : number % 100 == 8 ? FILTER : number % 1_000 == 13 ? FAIL : COPY;
        }

        boolean leftOut() {
            return this == DROP || this == FILTER;
        }
    }

    @Override
    public boolean test(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        Fate fate = header == null ? Fate.COPY : Fate.valueOf(new String(header.value(), UTF_8));
        if (fate == Fate.FAIL && Files.notExists(Path.of(System.getProperty(HEALED)))) {
            throw new IllegalArgumentException("This record is to fail.");
        }
        return fate != Fate.FILTER;
    }
}
