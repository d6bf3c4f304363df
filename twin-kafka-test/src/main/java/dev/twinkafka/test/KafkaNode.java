package dev.twinkafka.test;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** One broker or controller, which can stop and start again on its data. Its cluster guards it. */
final class KafkaNode {

    private final Properties config = new Properties();

    private final List<Integer> ports;

    private @Nullable KafkaRaftServer server;

    KafkaNode(Map<String, String> config, List<Integer> ports) {
        this.config.putAll(config);
        this.ports = ports;
    }

    /** Prepares the node's folder, unless an earlier run did. */
    void format(Formatter formatter) {
        String directory = config.getProperty("log.dirs");
        try {
            formatter
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                    .setNodeId(Integer.parseInt(config.getProperty("node.id")))
                    .setControllerListenerName(config.getProperty("controller.listener.names"))
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setMetadataLogDirectory(directory)
                    .addDirectory(directory)
                    .setIgnoreFormatted(true)
                    .run();
        } catch (Exception ex) {
            throw new IllegalStateException("Cannot prepare " + directory + ": " + ex.getMessage(), ex);
        }
    }

    void start() {
        if (server == null) {
            ports.forEach(Ports::requireFree);
            KafkaRaftServer starting = new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
            starting.startup();
            server = starting;
        }
    }

    void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    boolean isRunning() {
        return server != null;
    }
}
