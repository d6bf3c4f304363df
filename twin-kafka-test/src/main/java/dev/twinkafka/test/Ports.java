package dev.twinkafka.test;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the loopback address. */
final class Ports {

    static final String HOST = "127.0.0.1";

    // Below the range that systems use for outgoing connections, one of which could otherwise take
    // the port of a stopped server.
    private static final int LOWEST = 12_000;

    private static final int HIGHEST = 32_000;

    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Ports() {}

    static int free() {
        return ThreadLocalRandom.current()
                .ints(1_000, LOWEST, HIGHEST)
                .filter(port -> HANDED_OUT.add(port) && isFree(port))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No free port on " + HOST + "."));
    }

    static void requireFree(int port) {
        if (!isFree(port)) {
            throw new PortInUseException(port);
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(HOST, port));
            return true;
        } catch (IOException inUse) {
            return false;
        }
    }
}
