package io.rocecm.interop;

import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.IwarpConnection;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.iwarp.SegmentHandler;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.ReadRequest;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * An application of the iWARP library that moves data, which the command does not. {@code rping ADDR:PORT} serves Linux's
 * rping client; {@code send ADDR:PORT} connects and sends one message. Both print how the connection ended.
 */
final class IwarpPeer implements SegmentHandler {
    private static final int SINK = 0x1234;
    private static final Segment GO_AHEAD = Segment.send(new byte[16]);

    private final ByteArrayOutputStream ping = new ByteArrayOutputStream();

    public static void main(String[] args) throws Exception {
        ServiceAddress address = ServiceAddress.parse(args[1]);
        try (Endpoint endpoint = IwarpEndpoint.builder()
                .peerToPeer(Rtr.READ)
                .onSegment(new IwarpPeer())
                .open()) {
            CompletableFuture<Ending> ended = new CompletableFuture<>();
            if (args[0].equals("rping")) {
                endpoint.listen(
                        address,
                        request ->
                                ended.complete(request.accept().join().ended().join()));
                System.out.println("LISTENING");
            } else {
                IwarpConnection connection =
                        (IwarpConnection) endpoint.connect(address).join();
                connection.send(GO_AHEAD);
                ended.complete(connection.ended().join());
            }
            System.out.println(ended.join().reason() + " " + ended.join());
        }
    }

    /** The client names a buffer to read, and then one to write the same bytes to. */
    @Override
    public void onSegment(IwarpConnection connection, Segment segment) {
        if (segment.is(RdmapOpcode.READ_RESPONSE)) {
            ping.writeBytes(segment.payload());
            if (segment.last()) {
                connection.send(GO_AHEAD);
            }
            return;
        }
        ByteBuffer buffer = ByteBuffer.wrap(segment.payload());
        long offset = buffer.getLong();
        int stag = buffer.getInt();
        if (ping.size() == 0) {
            connection.send(new ReadRequest(SINK, 0, buffer.getInt(), stag, offset).toSegment());
        } else {
            connection.send(Segment.write(stag, offset, ping.toByteArray()));
            connection.send(GO_AHEAD);
            ping.reset();
        }
    }
}
