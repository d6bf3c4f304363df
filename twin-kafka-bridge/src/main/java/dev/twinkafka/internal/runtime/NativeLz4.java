package dev.twinkafka.internal.runtime;

import static java.util.Objects.requireNonNullElse;

import org.apache.kafka.clients.producer.KafkaProducer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lz4 library loads its native code unasked only from the system class loader. In an executable jar it
 * falls back to Java, which takes most of a plain route's time, so it is asked before any client is built.
 */
final class NativeLz4 {

    private static final Logger LOG = LoggerFactory.getLogger(NativeLz4.class);

    private NativeLz4() {}

    static void load() {
        try {
            // By name, since Kafka needs the library only at run time.
            Class.forName("net.jpountz.lz4.LZ4Factory", true, KafkaProducer.class.getClassLoader())
                    .getMethod("nativeInstance")
                    .invoke(null);
        } catch (ReflectiveOperationException | LinkageError e) {
            LOG.info(
                    "lz4's native code is not available, so compression will be slower: {}",
                    String.valueOf(requireNonNullElse(e.getCause(), e)));
        }
    }
}
