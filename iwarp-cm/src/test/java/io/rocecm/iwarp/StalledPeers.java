package io.rocecm.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.codec.Bytes;
import io.rocecm.iwarp.codec.FpduWriter;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.ReadRequest;
import io.rocecm.iwarp.codec.Segment;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntFunction;

/** An endpoint with the default limits, for a JVM with a small heap. Its peers stall in the way that is named. */
final class StalledPeers {
    private static final int MIB = 1 << 20;
    private static final int NEVER_TAKEN = 77;

    /** Each would fill 75 MiB or more. */
    enum Stall {
        ONE_DOES_NOT_READ,
        MANY_DO_NOT_READ,
        EMPTY_MESSAGES_PILE_UP,
        NEVER_SPEAKS_FIRST,
        ASKS_FOR_READS,
        FLOODS_A_STUCK_HANDLER
    }

    private final BlockingQueue<CompletableFuture<Connection>> accepted = new LinkedBlockingQueue<>();
    private final List<Socket> sockets = new ArrayList<>();
    private final List<CompletableFuture<Void>> taken = new ArrayList<>();
    private final Endpoint server =
            IwarpEndpoint.builder().onSegment(StalledPeers::serve).open();
    private final ServiceAddress address;

    private StalledPeers() throws IOException {
        address = server.listen(
                        ServiceAddress.of(ServiceAddress.parseHost("127.0.0.1"), 0),
                        request -> accepted.add(request.accept()))
                .address();
    }

    public static void main(String[] args) {
        try {
            StalledPeers test = new StalledPeers();
            test.stall(Stall.valueOf(args[0]));
            test.checkThatTheRestWorks();
            System.out.println("survived");
        } catch (Throwable fault) {
            fault.printStackTrace();
            System.exit(1);
        }
    }

    private static void serve(IwarpConnection connection, Segment segment) {
        if (segment.tagged() && segment.stag() == NEVER_TAKEN) {
            connection.ended().join();
        } else if (!segment.tagged()) {
            connection.send(ReadRequest.of(segment)
                    .map(read -> read.response(new byte[MIB]))
                    .orElse(segment));
        }
    }

    private void stall(Stall how) throws Exception {
        switch (how) {
            case ONE_DOES_NOT_READ -> sendTo(rawPeer(true), 75, MIB);
            case MANY_DO_NOT_READ -> {
                for (int i = 0; i < 25; i++) {
                    sendTo(rawPeer(true), 300, MIB / 16);
                }
            }
            case EMPTY_MESSAGES_PILE_UP -> sendTo(rawPeer(false), 300_000, 0);
            case NEVER_SPEAKS_FIRST -> sendTo(rawPeer(false), 75, MIB);
            case ASKS_FOR_READS ->
                flood(i -> new ReadRequest(1, 0, MIB, 2, 0).toSegment().withMsn(i + 1));
            case FLOODS_A_STUCK_HANDLER -> flood(i -> Segment.write(NEVER_TAKEN, 0, new byte[60_000]));
        }
    }

    private IwarpConnection rawPeer(boolean speaks) throws Exception {
        Socket socket = new Socket(address.host(), address.port().orElseThrow());
        sockets.add(socket);
        socket.getOutputStream().write(Bytes.bytes(Bytes.REQUEST_KEY + "40 01 0000"));
        socket.getInputStream().readNBytes(20);
        if (speaks) {
            socket.getOutputStream().write(fpdu(Segment.write(1, 0, new byte[0])));
        }
        return (IwarpConnection) accepted.take().join();
    }

    private static byte[] fpdu(Segment segment) {
        return new FpduWriter(new Framing(true, false)).write(segment);
    }

    private void sendTo(IwarpConnection connection, int count, int size) {
        for (int i = 0; i < count; i++) {
            CompletableFuture<Void> sent = connection.send(Segment.send(new byte[size]));
            if (!sent.isCompletedExceptionally()) {
                taken.add(sent);
            }
        }
        assertThat(server.counters().get("refused.send")).isPositive();
    }

    /** Writes without end, and returns when the endpoint has stopped reading. */
    private void flood(IntFunction<Segment> segments) throws Exception {
        rawPeer(true);
        Socket socket = sockets.get(0);
        new Thread(() -> {
                    try {
                        for (int i = 0; !socket.isClosed(); i++) {
                            socket.getOutputStream().write(fpdu(segments.apply(i)));
                        }
                    } catch (IOException expected) {
                        // The endpoint has closed.
                    }
                })
                .start();
        long seen = -1;
        while (seen < 2 || seen != server.counters().get("received.fpdu")) {
            seen = server.counters().get("received.fpdu");
            Thread.sleep(300);
        }
        assertThat(server.counters()).containsEntry("refused.send", 0L);
    }

    private void checkThatTheRestWorks() throws Exception {
        assertThat(server.connections()).hasSameSizeAs(sockets);
        CompletableFuture<Segment> echo = new CompletableFuture<>();
        try (Endpoint client = IwarpEndpoint.builder()
                .onSegment((connection, segment) -> echo.complete(segment))
                .open()) {
            Segment hello = Segment.send(new byte[] {1, 2, 3});
            ((IwarpConnection) client.connect(address).join()).send(hello);
            assertThat(echo.join()).isEqualTo(hello);
        }
        server.close();
        assertThat(taken)
                .allMatch(sent -> sent.handle((done, fault) -> fault == null || fault instanceof ConnectionException)
                        .join());
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
