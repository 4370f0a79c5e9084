package io.rocecm.host.socket;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The lines that a client has yet to take. An idle one holds only the generator's buffer. */
final class Outbox {
    private final Deque<ByteBuffer> pieces = new ArrayDeque<>();
    private final JsonGenerator json = Json.FACTORY.createGenerator(new Collector());
    private long size;
    /** Of the answers that were added since it was last empty. */
    private long longest;

    Outbox() throws IOException {}

    /** The bytes that wait, less the longest answer: one to {@code status} or {@code name} can be larger than any limit. */
    long backlog() {
        return size - longest;
    }

    void add(List<JsonObject> answer) {
        long before = size;
        try {
            for (JsonObject line : answer) {
                Json.write(json, line);
                json.writeRaw('\n');
            }
            longest = Math.max(longest, size - before);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns whether the socket took it all. */
    boolean writeTo(SocketChannel channel) throws IOException {
        json.flush();
        for (ByteBuffer piece = pieces.peek(); piece != null; piece = pieces.peek()) {
            size -= channel.write(piece);
            if (piece.hasRemaining()) {
                return false;
            }
            pieces.remove();
        }
        longest = 0;
        return true;
    }

    void discard() {
        pieces.clear();
        size = 0;
    }

    private final class Collector extends OutputStream {
        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            pieces.add(ByteBuffer.allocate(length).put(bytes, offset, length).flip());
            size += length;
        }
    }
}
