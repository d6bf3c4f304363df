package dev.twinkafka.bridge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Makes a broker refuse one batch with an error that the producer retries, as it does during a change of leader. The
 * batch is held until the producer has sent another behind it, if it will, and then fails its checksum.
 */
final class DamagingProxy implements AutoCloseable {

    private static final int HOLD_MILLIS = 2_500;

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();

    private volatile Ambush ambush;

    DamagingProxy() throws IOException {}

    int port() {
        return server.getLocalPort();
    }

    void forwardTo(int brokerPort) {
        threads.submit(() -> {
            while (true) {
                Socket client = open(server.accept());
                Socket broker = open(new Socket(InetAddress.getLoopbackAddress(), brokerPort));
                threads.submit(() -> forwardRequests(client, broker));
                threads.submit(() -> broker.getInputStream().transferTo(client.getOutputStream()));
            }
        });
    }

    /** Aims at the next uncompressed batch with this text in it. */
    Ambush damage(String text) {
        ambush = new Ambush(text);
        return ambush;
    }

    private Socket open(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        sockets.add(socket);
        return socket;
    }

    private Void forwardRequests(Socket client, Socket broker) throws IOException {
        try (client;
                broker) {
            while (true) {
                byte[] request = read(client);
                Ambush current = ambush;
                int at = current == null ? -1 : new String(request, ISO_8859_1).indexOf(current.text);
                if (at >= 0 && current.held.complete(null)) {
                    request[at]++;
                    byte[] next = readWithinHold(client);
                    current.followed.complete(next.length > 0);
                    broker.getOutputStream().write(request);
                    broker.getOutputStream().write(next);
                } else {
                    broker.getOutputStream().write(request);
                }
            }
        }
    }

    private static byte[] readWithinHold(Socket client) throws IOException {
        client.setSoTimeout(HOLD_MILLIS);
        try {
            return read(client);
        } catch (SocketTimeoutException e) {
            return new byte[0];
        } finally {
            client.setSoTimeout(0);
        }
    }

    private static byte[] read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int length = in.readInt();
        byte[] frame = ByteBuffer.allocate(4 + length).putInt(length).array();
        in.readFully(frame, 4, length);
        return frame;
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    static final class Ambush {

        private final String text;

        private final CompletableFuture<Void> held = new CompletableFuture<>();

        private final CompletableFuture<Boolean> followed = new CompletableFuture<>();

        private Ambush(String text) {
            this.text = text;
        }

        Future<Void> held() {
            return held;
        }

        /** Whether another request came on the same connection while the batch was held. */
        Future<Boolean> followed() {
            return followed;
        }
    }
}
