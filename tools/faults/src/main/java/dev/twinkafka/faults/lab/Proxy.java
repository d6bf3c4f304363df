package dev.twinkafka.faults.lab;

import dev.twinkafka.test.LocalCluster;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP proxy on the loopback address, whose two directions each pass through a relay. */
public final class Proxy implements AutoCloseable {

    static final String HOST = "127.0.0.1";

    private static final Logger LOG = LoggerFactory.getLogger(Proxy.class);

    private final ServerSocket server;

    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    Proxy(int targetPort, Relay requests, Relay answers) {
        this(HOST, LocalCluster.freePort(), targetPort, requests, answers);
    }

    Proxy(String loopbackAddress, int port, int targetPort, Relay requests, Relay answers) {
        try {
            server = new ServerSocket(port, 200, InetAddress.getByName(loopbackAddress));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Time.background("proxy", () -> {
            while (!server.isClosed()) {
                accept(targetPort, requests, answers);
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    private void accept(int targetPort, Relay requests, Relay answers) {
        Socket client = null;
        try {
            client = server.accept();
            Socket broker = new Socket(HOST, targetPort);
            relay(client, broker, requests);
            relay(broker, client, answers);
        } catch (IOException e) {
            discard(client);
        }
    }

    private void relay(Socket from, Socket to, Relay relay) {
        sockets.add(from);
        Time.background("relay", () -> {
            try {
                to.setTcpNoDelay(true);
                relay.copy(from.getInputStream(), to.getOutputStream());
            } catch (IOException e) {
                LOG.debug("A connection ended", e);
            } finally {
                sockets.remove(from);
                discard(from);
                discard(to);
            }
        });
    }

    public void cut() {
        sockets.forEach(Proxy::discard);
    }

    private static void discard(@Nullable Closeable socket) {
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            LOG.debug("A socket did not close", e);
        }
    }

    @Override
    public void close() {
        discard(server);
        cut();
    }

    /** Carries one direction of one connection. The connection ends when it returns. */
    public interface Relay {

        void copy(InputStream from, OutputStream to) throws IOException;
    }
}
