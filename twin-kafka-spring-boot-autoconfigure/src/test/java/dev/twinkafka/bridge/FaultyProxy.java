package dev.twinkafka.bridge;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.ResponseHeader;

/** Stands in front of a broker, and makes it answer as an overloaded or unusual service would. */
public final class FaultyProxy implements AutoCloseable {

    private static final int CRC_AT = 17;

    private static final int FIRST_TIMESTAMP_AT = 27;

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();

    private final AtomicInteger refusalsLeft = new AtomicInteger();

    private final AtomicInteger refusals = new AtomicInteger();

    private final Map<ApiKeys, AtomicInteger> requests = new ConcurrentHashMap<>();

    private volatile Errors refusal;
    private volatile boolean storesRefused;

    private volatile ApiKeys unanswered;

    private volatile boolean stripsTimestamps;

    private volatile int brokerPort;

    public FaultyProxy() throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = open(server.accept());
                threads.submit(() -> connect(client));
            }
        });
    }

    public int port() {
        return server.getLocalPort();
    }

    public void forwardTo(int port) {
        brokerPort = port;
    }

    /** The next writes are not stored, and get this error. */
    public void refuseWrites(Errors error, int count) {
        refuse(error, count, false);
    }

    /** The next writes are stored, and get this error all the same. */
    public void storeAndRefuseWrites(Errors error, int count) {
        refuse(error, count, true);
    }

    private void refuse(Errors error, int count, boolean stored) {
        storesRefused = stored;
        refusal = error;
        refusals.set(0);
        refusalsLeft.set(count);
    }

    public int refusals() {
        return refusals.get();
    }

    public int requests(ApiKeys kind) {
        return requests.computeIfAbsent(kind, key -> new AtomicInteger()).get();
    }

    /** Requests of this kind end their connection, so that the client tries until its deadline. */
    public void neverAnswer(ApiKeys kind) {
        unanswered = kind;
    }

    /** Kafka's own producer cannot write a record without a timestamp. */
    public void stripTimestamps() {
        stripsTimestamps = true;
    }

    public void behave() {
        refusalsLeft.set(0);
        unanswered = null;
        stripsTimestamps = false;
    }

    private Socket open(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        sockets.add(socket);
        return socket;
    }

    private Void connect(Socket client) throws IOException {
        Map<Integer, Short> refused = new ConcurrentHashMap<>();
        try (client;
                Socket broker = open(new Socket(InetAddress.getLoopbackAddress(), brokerPort))) {
            threads.submit(() -> answer(broker, client, refused));
            while (true) {
                ByteBuffer request = read(client);
                ByteBuffer body = request.duplicate();
                RequestHeader header = RequestHeader.parse(body);
                requests.computeIfAbsent(header.apiKey(), key -> new AtomicInteger())
                        .incrementAndGet();
                if (header.apiKey() == unanswered) {
                    return null;
                }
                if (header.apiKey() == ApiKeys.PRODUCE) {
                    boolean refuses = refusalsLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
                    if (refuses) {
                        refused.put(header.correlationId(), header.apiVersion());
                    }
                    new ProduceRequestData(new ByteBufferAccessor(body), header.apiVersion())
                            .topicData().stream()
                                    .flatMap(topic -> topic.partitionData().stream())
                                    .forEach(partition -> alter(
                                            ((org.apache.kafka.common.record.internal.MemoryRecords)
                                                            partition.records())
                                                    .buffer()
                                                    .slice(),
                                            refuses && !storesRefused));
                }
                write(broker, request);
            }
        }
    }

    /** The batch is a view of the request's own bytes. */
    private void alter(ByteBuffer batch, boolean damage) {
        if (stripsTimestamps) {
            batch.putLong(FIRST_TIMESTAMP_AT, -1).putLong(FIRST_TIMESTAMP_AT + Long.BYTES, -1);
            CRC32C crc = new CRC32C();
            crc.update(batch.duplicate().position(CRC_AT + Integer.BYTES));
            batch.putInt(CRC_AT, (int) crc.getValue());
        }
        if (damage) {
            batch.putInt(CRC_AT, ~batch.getInt(CRC_AT));
        }
    }

    private Void answer(Socket broker, Socket client, Map<Integer, Short> refused) throws IOException {
        try (client) {
            while (true) {
                ByteBuffer response = read(broker);
                Short version = refused.remove(response.getInt(0));
                write(client, version == null ? response : asRefusal(response, version));
            }
        }
    }

    private ByteBuffer asRefusal(ByteBuffer response, short version) {
        ResponseHeader.parse(response, ApiKeys.PRODUCE.responseHeaderVersion(version));
        ByteBuffer header = response.duplicate().flip();
        ProduceResponseData data = new ProduceResponseData(new ByteBufferAccessor(response), version);
        data.responses()
                .forEach(topic -> topic.partitionResponses()
                        .forEach(partition ->
                                partition.setErrorCode(refusal.code()).setErrorMessage(null)));
        refusals.incrementAndGet();
        ByteBuffer body = MessageUtil.toByteBufferAccessor(data, version).buffer();
        return ByteBuffer.allocate(header.remaining() + body.remaining())
                .put(header)
                .put(body)
                .flip();
    }

    private static ByteBuffer read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] frame = new byte[in.readInt()];
        in.readFully(frame);
        return ByteBuffer.wrap(frame);
    }

    private static void write(Socket socket, ByteBuffer frame) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(4 + frame.remaining())
                        .putInt(frame.remaining())
                        .put(frame)
                        .array());
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
