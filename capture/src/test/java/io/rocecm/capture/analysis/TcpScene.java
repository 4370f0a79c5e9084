package io.rocecm.capture.analysis;

import io.rocecm.api.PrivateData;
import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.capture.decode.Decoder;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.packet.Frames;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Rtr;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A capture of TCP that a test writes segment by segment, and may then disturb. */
final class TcpScene {
    static final int FIN = 0x01;
    static final int SYN = 0x02;
    static final int RST = 0x04;
    static final int ACK = 0x10;
    static final int HEADERS = 40;

    /** One IP packet. */
    record Sent(long micros, byte[] bytes) {
        boolean fromClient() {
            return bytes[15] == 1;
        }

        Sent later() {
            return new Sent(micros + 5000, bytes);
        }
    }

    final List<Sent> frames = new ArrayList<>();
    final List<ConnectionReport> connections = new ArrayList<>();
    int snapLength = Integer.MAX_VALUE;
    /** The numbers wrap inside the request. */
    int clientNext = -10;

    int serverNext = Integer.MAX_VALUE - 10;
    private int clientPort = 50_000;
    private int port = 9000;
    private long micros;

    static MpaFrame request(Rtr... offered) {
        return MpaFrame.request(false, true, terms(8, 4, offered), PrivateData.ofHex("68656c6c6f"));
    }

    static MpaFrame reply(Rtr... chosen) {
        return request().reply(false, true, terms(2, 4, chosen), PrivateData.ofHex("cafe"));
    }

    static Optional<EnhancedSetup> terms(int ird, int ord, Rtr... kinds) {
        return Optional.of(new EnhancedSetup(kinds.length > 0, Set.of(kinds), ird, ord));
    }

    /** Later segments belong to another connection. */
    TcpScene to(int serverPort) {
        port = serverPort;
        clientPort = clientPort == 0xFFFF ? 10_000 : clientPort + 1;
        return this;
    }

    TcpScene after(Duration time) {
        micros += time.toNanos() / 1000;
        return this;
    }

    TcpScene segment(boolean fromClient, int flags, byte[] payload) {
        ByteBuffer packet = ByteBuffer.allocate(HEADERS + payload.length)
                .putShort((short) 0x4500)
                .putShort((short) (HEADERS + payload.length))
                .putShort((short) frames.size())
                .put(Frames.join("0000 4006 0000"))
                .put((fromClient ? Frames.CLIENT : Frames.SERVER).getAddress())
                .put((fromClient ? Frames.SERVER : Frames.CLIENT).getAddress())
                .putShort((short) (fromClient ? clientPort : port))
                .putShort((short) (fromClient ? port : clientPort))
                .putInt(fromClient ? clientNext : serverNext)
                .putInt(fromClient ? serverNext : clientNext)
                .putShort((short) (0x5000 | flags))
                .put(Frames.join("ffff 0000 0000"))
                .put(payload);
        micros += 100;
        frames.add(new Sent(micros, Frames.join((Object) packet.array())));
        int span = payload.length + ((flags & (SYN | FIN)) == 0 ? 0 : 1);
        clientNext += fromClient ? span : 0;
        serverNext += fromClient ? 0 : span;
        return this;
    }

    TcpScene flags(boolean fromClient, int flags) {
        return segment(fromClient, flags, new byte[0]);
    }

    TcpScene client(byte[] payload) {
        return segment(true, ACK, payload);
    }

    TcpScene server(byte[] payload) {
        return segment(false, ACK, payload);
    }

    /** Frames 1 to 3. */
    TcpScene open() {
        return flags(true, SYN).flags(false, SYN | ACK).flags(true, ACK);
    }

    TcpScene refuse() {
        return flags(true, SYN).flags(false, RST | ACK);
    }

    /** The request is frame 4, and the reply frame 5. */
    TcpScene connect(MpaFrame request, MpaFrame reply) {
        return open().client(request.toBytes()).server(reply.toBytes());
    }

    TcpScene close() {
        return flags(true, FIN | ACK).flags(false, FIN | ACK).flags(true, ACK);
    }

    TcpScene repeatLast() {
        after(Duration.ofMillis(200));
        frames.add(new Sent(micros, frames.get(frames.size() - 1).bytes()));
        return this;
    }

    private CaptureReader reader() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(Frames.join("a1b2c3d4 0002 0004 00000000 00000000 00040000 00000065"));
        for (Sent frame : frames) {
            int captured = Math.min(frame.bytes().length, snapLength);
            file.writeBytes(ByteBuffer.allocate(16)
                    .putInt((int) (frame.micros() / 1_000_000))
                    .putInt((int) (frame.micros() % 1_000_000))
                    .putInt(captured)
                    .putInt(frame.bytes().length)
                    .array());
            file.write(frame.bytes(), 0, captured);
        }
        return CaptureReader.open(new ByteArrayInputStream(file.toByteArray()));
    }

    Analysis analyze() throws IOException {
        connections.clear();
        try (CaptureReader reader = reader()) {
            return new Analyzer().withSteps().onConnection(connections::add).analyze(reader);
        }
    }

    /** The outcomes, and then every finding: {@code [closed] [error bad-crc]}. */
    String result() throws IOException {
        List<String> findings = analyze().findings().stream()
                .map(finding -> finding.severity().id() + " " + finding.code().id())
                .toList();
        return connections.stream().map(connection -> connection.outcome().id()).toList() + " " + findings;
    }

    List<DecodedFrame> decode() throws IOException {
        Decoder decoder = new Decoder();
        List<DecodedFrame> decoded = new ArrayList<>();
        try (CaptureReader reader = reader()) {
            while (reader.next()) {
                decoder.decode(reader.frame()).ifPresent(decoded::add);
            }
        }
        return decoded;
    }
}
