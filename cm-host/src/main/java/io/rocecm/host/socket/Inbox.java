package io.rocecm.host.socket;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.rocecm.host.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts what a client sends into lines, and parses them. */
final class Inbox {
    private ByteBuffer buffer = ByteBuffer.allocate(8192);

    /** Reads once, and adds what the session is to be told. Returns why nothing more will be read, if that is so. */
    @Nullable
    String read(SocketChannel channel, List<Consumer<Session>> batch) {
        int scanned = buffer.position();
        try {
            if (channel.read(buffer) < 0) {
                // As printf leaves it, without its newline.
                parse(0, scanned, batch);
                return ClientLine.GONE;
            }
        } catch (IOException reset) {
            return ClientLine.GONE;
        }
        byte[] bytes = buffer.array();
        int start = 0;
        for (int i = scanned; i < buffer.position(); i++) {
            if (bytes[i] == '\n') {
                parse(start, i, batch);
                start = i + 1;
            }
        }
        buffer.flip().position(start).compact();
        if (buffer.position() > ClientLine.LONGEST) {
            batch.add(Session::overlong);
            return "it has sent a line of more than " + ClientLine.LONGEST + " bytes";
        }
        if (!buffer.hasRemaining()) {
            buffer = ByteBuffer.allocate(ClientLine.LONGEST + 1).put(buffer.flip());
        }
        return null;
    }

    private void parse(int start, int end, List<Consumer<Session>> batch) {
        if (isBlank(start, end)) {
            return;
        }
        try {
            Map<String, Object> line = Json.readObject(buffer.array(), start, end - start);
            batch.add(session -> session.received(line));
        } catch (IOException e) {
            String why = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.toString();
            batch.add(session -> session.unreadable(why));
        }
    }

    private boolean isBlank(int start, int end) {
        int first = start;
        while (first < end && Character.isWhitespace(buffer.get(first))) {
            first++;
        }
        return first == end;
    }
}
