package io.rocecm.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** A client of the daemon. Requests are written with single quotes. */
final class SocketClient implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();

    final SocketChannel channel;
    final JsonNode greeting;
    private final BufferedReader lines;
    private final Deque<JsonNode> events = new ArrayDeque<>();
    private int lastId;

    SocketClient(Path socket) throws IOException {
        channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        lines = new BufferedReader(Channels.newReader(channel, UTF_8));
        greeting = read();
    }

    void write(byte[] bytes) throws IOException {
        channel.write(ByteBuffer.wrap(bytes));
    }

    void write(String text) throws IOException {
        write(text.replace('\'', '"').getBytes(UTF_8));
    }

    /** Null at the end. */
    JsonNode read() throws IOException {
        String line = lines.readLine();
        return line == null ? null : JSON.readTree(line);
    }

    JsonNode ask(String op, String fields) throws IOException {
        write("{'op':'" + op + "','id':" + ++lastId + (fields.isEmpty() ? "" : ",") + fields + "}\n");
        JsonNode line = read();
        for (; line.has("event"); line = read()) {
            events.add(line);
        }
        assertThat(line.path("id").asInt()).as("%s", line).isEqualTo(lastId);
        return line;
    }

    JsonNode ok(String op, String fields) throws IOException {
        JsonNode reply = ask(op, fields);
        assertThat(reply.get("ok").asBoolean()).as("%s", reply).isTrue();
        return reply;
    }

    /** The code of the refusal. */
    String refused(String op, String fields) throws IOException {
        JsonNode reply = ask(op, fields);
        assertThat(reply.get("ok").asBoolean()).as("%s", reply).isFalse();
        assertThat(reply.get("text").asText()).isNotBlank();
        return reply.get("error").asText();
    }

    /** The next event, which must have this name. */
    JsonNode next(String name) throws IOException {
        JsonNode event = events.isEmpty() ? read() : events.remove();
        assertThat(event).as("the daemon hung up before " + name).isNotNull();
        assertThat(event.path("event").asText()).as("%s", event).isEqualTo(name);
        return event;
    }

    /** Also shows that the daemon has dealt with all that this client has sent. */
    void assertNoEvent() throws IOException {
        ok("status", "");
        assertThat(events).isEmpty();
    }

    /** Waits for the step's event, and answers it. */
    JsonNode step(String name, String answer) throws IOException {
        JsonNode event = next(name);
        ok(answer, about(event));
        return event;
    }

    static String about(JsonNode event) {
        return "'connection':" + event.get("connection");
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
