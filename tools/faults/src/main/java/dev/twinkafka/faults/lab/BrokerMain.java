package dev.twinkafka.faults.lab;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** One Kafka node as a process. Its arguments are the cluster id, then its settings as {@code key=value}. */
final class BrokerMain {

    static final String READY = "The broker serves clients.";

    private BrokerMain() {}

    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        settings.load(new StringReader(String.join("\n", List.of(arguments).subList(1, arguments.length))));
        String directory = settings.getProperty("log.dirs");
        if (!Files.exists(Path.of(directory))) {
            new Formatter()
                    .setClusterId(arguments[0])
                    .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
                    .setControllerListenerName("CONTROLLER")
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setMetadataLogDirectory(directory)
                    .addDirectory(directory)
                    .run();
        }
        KafkaRaftServer server =
                new KafkaRaftServer(KafkaConfig.fromProps(settings, false), org.apache.kafka.common.utils.Time.SYSTEM);
        Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
        server.startup();
        System.out.println(READY);
        server.awaitShutdown();
    }
}
