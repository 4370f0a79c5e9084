package io.rocecm.host.rping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rocecm.api.Connection;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.MemoryRegion.Access;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * The protocol of librdmacm's {@code rping}, on the public API alone. The client offers a buffer and the server READs
 * it; the client offers another and the server WRITEs the text back. The server answers each offer with a SEND.
 */
public final class Rping {
    public static final int PORT = 7174;
    public static final int SMALLEST = 26;
    public static final int LARGEST = 65_535;

    private static final int MESSAGE_BYTES = 16;

    private Rping() {}

    /** The buffer of one ping: its number, rising letters, and a zero. */
    public static byte[] pattern(long sequence, int size) {
        byte[] label = ("rdma-ping-" + sequence + ": ").getBytes(ISO_8859_1);
        byte[] bytes = Arrays.copyOf(label, size);
        for (int i = label.length; i < size; i++) {
            bytes[i] = (byte) ('A' + (sequence + i - label.length) % ('z' - 'A' + 1));
        }
        bytes[size - 1] = 0;
        return bytes;
    }

    /** What comes before the first zero. */
    public static String text(byte[] bytes) {
        String all = new String(bytes, ISO_8859_1);
        int end = all.indexOf(0);
        return end < 0 ? all : all.substring(0, end);
    }

    private record Offer(long address, int key, int size) {
        static Offer decode(byte[] message) {
            ByteBuffer in = ByteBuffer.wrap(message);
            return new Offer(in.getLong(), in.getInt(), in.getInt());
        }

        byte[] encode() {
            return ByteBuffer.allocate(MESSAGE_BYTES)
                    .putLong(address)
                    .putInt(key)
                    .putInt(size)
                    .array();
        }
    }

    /** One ping at a time. */
    public static final class Client implements AutoCloseable {
        private final DataPath data;
        private final MemoryRegion source;
        private final MemoryRegion sink;

        public Client(Connection connection, int size) {
            data = DataPath.of(connection);
            source = data.register(size, Access.REMOTE_READ);
            sink = data.register(size, Access.REMOTE_WRITE);
        }

        /** Completes with what came back. */
        public CompletableFuture<byte[]> ping(byte[] bytes) {
            source.write(0, bytes);
            return offer(source).thenCompose(read -> offer(sink)).thenApply(written -> sink.read(0, sink.size()));
        }

        private CompletableFuture<byte[]> offer(MemoryRegion region) {
            return data.send(new Offer(region.address(), region.key(), region.size()).encode())
                    .thenCompose(sent -> data.receive());
        }

        @Override
        public void close() {
            source.close();
            sink.close();
        }
    }

    /** One ping at a time. */
    public static final class Server implements AutoCloseable {
        private final DataPath data;
        private final MemoryRegion buffer;

        public Server(Connection connection, int largest) {
            data = DataPath.of(connection);
            buffer = data.register(largest, Access.LOCAL);
        }

        /** Waits for a ping and answers it. Completes with what it has read. */
        public CompletableFuture<byte[]> answer() {
            return data.receive()
                    .thenCompose(offer -> fetch(Offer.decode(offer)))
                    .thenCompose(bytes -> goAhead()
                            .thenCompose(sent -> data.receive())
                            .thenCompose(offer -> echo(bytes, Offer.decode(offer)))
                            // A client may leave before its last ACK gets through. The next receive says why it did.
                            .thenCompose(written -> goAhead().handle((sent, failure) -> bytes)));
        }

        private CompletableFuture<byte[]> fetch(Offer source) {
            if (source.size < 1 || source.size > buffer.size()) {
                return CompletableFuture.failedFuture(new ProtocolException("the client offers "
                        + Integer.toUnsignedString(source.size) + " bytes, but we take 1 to " + buffer.size()));
            }
            return data.read(buffer, 0, source.size, source.address, source.key)
                    .thenApply(done -> buffer.read(0, source.size));
        }

        private CompletableFuture<Void> echo(byte[] bytes, Offer sink) {
            return data.write(buffer, 0, Math.min(text(bytes).length() + 1, bytes.length), sink.address, sink.key);
        }

        private CompletableFuture<Void> goAhead() {
            return data.send(new byte[MESSAGE_BYTES]);
        }

        @Override
        public void close() {
            buffer.close();
        }
    }
}
