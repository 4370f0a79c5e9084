package io.rocecm.host.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.rocecm.host.TaskTimers;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A client of the daemon that makes one request. */
public final class Caller {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private Caller() {}

    /** Returns the reply, which may be a refusal. */
    public static Map<String, Object> ask(Path socket, String op, JsonObject request, TaskTimers timers)
            throws IOException {
        try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            timers.after(PATIENCE, () -> ClientLine.closeQuietly(channel));
            channel.connect(UnixDomainSocketAddress.of(socket));
            BufferedReader lines = new BufferedReader(Channels.newReader(channel, UTF_8));
            Map<String, Object> hello = next(lines);
            if (hello.containsKey("ok")) {
                return hello;
            }
            if (!"hello".equals(hello.get("event"))) {
                throw new SocketException("the program on it is another");
            }
            try (JsonGenerator json = Json.FACTORY.createGenerator(Channels.newOutputStream(channel))) {
                json.disable(StreamWriteFeature.AUTO_CLOSE_TARGET.mappedFeature());
                Json.write(json, (JsonObject)
                        fields -> request.writeTo(fields.with("op", op).with("id", 1)));
                json.writeRaw('\n');
            }
            return next(lines);
        } catch (AsynchronousCloseException e) {
            throw new IOException("no daemon answers on " + socket + " within " + PATIENCE.toSeconds() + " s", e);
        } catch (IOException e) {
            throw new IOException("no daemon answers on " + socket + ": " + e.getMessage(), e);
        }
    }

    private static Map<String, Object> next(BufferedReader lines) throws IOException {
        String line = lines.readLine();
        if (line == null) {
            throw new SocketException("it has hung up");
        }
        byte[] bytes = line.getBytes(UTF_8);
        return Json.readObject(bytes, 0, bytes.length);
    }
}
