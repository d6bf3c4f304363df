package dev.twinkafka.faults.lab;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How the nodes of one version of Kafka are started. */
public interface Release {

    /** The one on this class path. */
    Release CURRENT = new Release() {
        @Override
        public Child start(Path log, List<String> jvmOptions, String clusterId, Map<String, Object> settings) {
            return Child.start(
                    log,
                    jvmOptions,
                    BrokerMain.class,
                    Stream.concat(
                                    Stream.of(clusterId),
                                    settings.entrySet().stream().map(Object::toString))
                            .toList());
        }

        @Override
        public String readyText() {
            return BrokerMain.READY;
        }
    };

    /** @param settings as the current release takes them */
    Child start(Path log, List<String> jvmOptions, String clusterId, Map<String, Object> settings);

    /** What a node logs once it serves clients. */
    String readyText();
}
