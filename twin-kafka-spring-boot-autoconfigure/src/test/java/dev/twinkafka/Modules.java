package dev.twinkafka;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.schema.rest.RestRegistryClient;
import dev.twinkafka.listener.BridgeListener;
import dev.twinkafka.switchover.Switchover;
import java.net.URL;
import java.util.List;
import java.util.stream.Stream;

/** The library's jars, or the folders of their classes. */
final class Modules {

    private Modules() {}

    static List<URL> locations() {
        return Stream.of(
                        Internal.class,
                        Switchover.class,
                        RestRegistryClient.class,
                        Bridges.class,
                        MoveStatus.class,
                        BridgeListener.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .distinct()
                .toList();
    }
}
