package dev.twinkafka.cluster;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/**
 * Makes a local broker behave as Event Hubs does: an idle connection goes dead without being closed, a large request
 * closes it, and the admin calls are not on offer.
 */
final class EventHubsProxy implements AutoCloseable {

    static final Duration IDLE_LIMIT = Duration.ofSeconds(3);

    private static final int LARGEST_REQUEST = 1_046_528;

    private static final List<ApiKeys> ADMIN_CALLS = List.of(
            ApiKeys.CREATE_TOPICS,
            ApiKeys.CREATE_PARTITIONS,
            ApiKeys.DESCRIBE_CONFIGS,
            ApiKeys.ALTER_CONFIGS,
            ApiKeys.INCREMENTAL_ALTER_CONFIGS,
            ApiKeys.DESCRIBE_CLUSTER,
            ApiKeys.DESCRIBE_TOPIC_PARTITIONS);

    final AtomicInteger oversizedRequests = new AtomicInteger();

    final AtomicLong bytesProduced = new AtomicLong();

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();

    EventHubsProxy() throws IOException {}

    int port() {
        return server.getLocalPort();
    }

    void forwardTo(int brokerPort) {
        threads.submit(() -> {
            while (true) {
                Connection connection =
                        new Connection(server.accept(), new Socket(InetAddress.getLoopbackAddress(), brokerPort));
                threads.submit(connection::forwardRequests);
                threads.submit(connection::forwardResponses);
            }
        });
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private final class Connection {

        private final Socket client;

        private final Socket broker;

        /** The version of each ApiVersions request, by its correlation id. */
        private final Map<Integer, Short> versionRequests = new ConcurrentHashMap<>();

        private volatile long lastActive = System.nanoTime();

        Connection(Socket client, Socket broker) throws IOException {
            this.client = client;
            this.broker = broker;
            for (Socket socket : List.of(client, broker)) {
                socket.setTcpNoDelay(true);
                sockets.add(socket);
            }
        }

        Void forwardRequests() throws IOException {
            try (client;
                    broker) {
                while (true) {
                    ByteBuffer request = read(client);
                    if (request.limit() > LARGEST_REQUEST) {
                        oversizedRequests.incrementAndGet();
                        return null;
                    }
                    if (request.getShort(0) == ApiKeys.API_VERSIONS.id) {
                        versionRequests.put(request.getInt(4), request.getShort(2));
                    } else if (request.getShort(0) == ApiKeys.PRODUCE.id) {
                        bytesProduced.addAndGet(request.limit());
                    }
                    writeUnlessDead(broker, request);
                }
            }
        }

        Void forwardResponses() throws IOException {
            try (client;
                    broker) {
                while (true) {
                    ByteBuffer response = read(broker);
                    Short version = versionRequests.remove(response.getInt(0));
                    writeUnlessDead(client, version == null ? response : withoutAdminCalls(response, version));
                }
            }
        }

        private void writeUnlessDead(Socket socket, ByteBuffer frame) throws IOException {
            if (System.nanoTime() - lastActive < IDLE_LIMIT.toNanos()) {
                lastActive = System.nanoTime();
                socket.getOutputStream()
                        .write(ByteBuffer.allocate(4 + frame.remaining())
                                .putInt(frame.remaining())
                                .put(frame)
                                .array());
            }
        }

        private static ByteBuffer withoutAdminCalls(ByteBuffer response, short version) {
            int correlationId = response.getInt();
            ApiVersionsResponseData offer = new ApiVersionsResponseData(new ByteBufferAccessor(response), version);
            ADMIN_CALLS.forEach(call -> offer.apiKeys().remove(offer.apiKeys().find(call.id)));
            ByteBuffer body = MessageUtil.toByteBufferAccessor(offer, version).buffer();
            return ByteBuffer.allocate(4 + body.remaining())
                    .putInt(correlationId)
                    .put(body)
                    .flip();
        }

        private static ByteBuffer read(Socket socket) throws IOException {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            byte[] frame = new byte[in.readInt()];
            in.readFully(frame);
            return ByteBuffer.wrap(frame);
        }
    }
}
