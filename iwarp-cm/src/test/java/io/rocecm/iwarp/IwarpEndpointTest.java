package io.rocecm.iwarp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.codec.Bytes;
import io.rocecm.iwarp.codec.FpduWriter;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Over real TCP on loopback: what only iWARP has. The suite that it shares with RoCE is in the test kit. */
class IwarpEndpointTest {
    private static final Duration SHORT = Duration.ofMillis(100);
    private static final InetAddress LOOPBACK = ServiceAddress.parseHost("127.0.0.1");

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final BlockingQueue<CompletableFuture<Connection>> accepted = new LinkedBlockingQueue<>();
    private final BlockingQueue<Ending> refusals = new LinkedBlockingQueue<>();

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    private ServiceAddress serve(IwarpEndpoint.Builder builder) throws IOException {
        RequestHandler handler = new RequestHandler() {
            @Override
            public void onRequest(ConnectionRequest request) {
                accepted.add(request.accept());
            }

            @Override
            public void onRefused(ServiceAddress peer, Ending why) {
                refusals.add(why);
            }
        };
        return keep(builder.open())
                .listen(ServiceAddress.of(LOOPBACK, 0), handler)
                .address();
    }

    private IwarpConnection connect(IwarpEndpoint.Builder builder, ServiceAddress server) {
        return (IwarpConnection) keep(builder.open()).connect(server).join();
    }

    private IwarpConnection serverSide() throws InterruptedException {
        return (IwarpConnection) accepted.take().join();
    }

    private Socket raw(ServiceAddress server, String hex) throws IOException {
        Socket socket = keep(new Socket(server.host(), server.port().orElseThrow()));
        socket.getOutputStream().write(Bytes.bytes(hex));
        return socket;
    }

    private static EndReason failure(CompletableFuture<?> future) {
        return ((ConnectionException) catchThrowable(future::join).getCause()).reason();
    }

    @ParameterizedTest
    @EnumSource
    void inPeerToPeerModeTheResponderMaySpeakFirst(Rtr kind) throws Exception {
        BlockingQueue<Segment> received = new LinkedBlockingQueue<>();
        IwarpConnection client = connect(
                IwarpEndpoint.builder()
                        .peerToPeer(kind)
                        .firstFpduDelay(Duration.ofMillis(1))
                        .onSegment((connection, segment) -> received.add(segment)),
                serve(IwarpEndpoint.builder()));
        serverSide().send(Segment.send(new byte[] {7})).join();
        assertThat(received.take()).isEqualTo(Segment.send(new byte[] {7}));
        assertThat(client.negotiation().rtr()).containsExactly(kind);
    }

    @Test
    void aLargeMessageArrivesInOrderWithMarkersAndAheadOfTheClose() throws Exception {
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        ServiceAddress server = serve(IwarpEndpoint.builder()
                .markers(true)
                .receiveBuffer(16_384)
                .onSegment((connection, segment) -> received.writeBytes(segment.payload())));
        IwarpConnection client =
                connect(IwarpEndpoint.builder().sendBuffer(16_384).noKeepAlive(), server);
        byte[] message = new byte[1_000_000];
        new Random(1).nextBytes(message);
        CompletableFuture<Void> sent = client.send(Segment.write(5, 0, message));
        client.close();
        assertThat(serverSide().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(received.toByteArray()).isEqualTo(message);
        sent.join();
        client.ended().join();
        assertThat(failure(client.send(Segment.send(message)))).isEqualTo(EndReason.DISCONNECTED);
    }

    @Test
    void aRevision1ListenerIsReachedByReconnecting() throws Exception {
        IwarpConnection client =
                connect(IwarpEndpoint.builder(), serve(IwarpEndpoint.builder().revision(1)));
        assertThat(client.negotiation().reply().revision()).isEqualTo(1);
        assertThat(refusals.take().reason()).isEqualTo(EndReason.WRONG_REVISION);
        assertThat(client.history())
                .extracting(HistoryEntry::event)
                .containsSubsequence("sent request", "retried revision", "sent request", "received reply");
    }

    @Test
    void abortResets() throws Exception {
        IwarpConnection client = connect(IwarpEndpoint.builder(), serve(IwarpEndpoint.builder()));
        assertThat(client.abort().join().reason()).isEqualTo(EndReason.ABORTED);
        assertThat(serverSide().ended().join().reason()).isEqualTo(EndReason.PEER_RESET);
    }

    @Test
    void aHandlersTerminateReachesThePeerWithTheSegmentAtFault() throws Exception {
        ServiceAddress server = serve(IwarpEndpoint.builder()
                .onSegment((connection, segment) ->
                        connection.terminate(Terminate.of(TerminateCause.DDP_NO_BUFFER, segment))));
        IwarpConnection client = connect(IwarpEndpoint.builder(), server);
        client.send(Segment.send(new byte[5]));
        assertThat(client.ended().join().reason()).isEqualTo(EndReason.PEER_TERMINATED);
        assertThat(client.peerTerminate().orElseThrow().segmentLength()).hasValue(23);
        assertThat(serverSide().ended().join().reason()).isEqualTo(EndReason.TERMINATED);
    }

    @Test
    void badPeersEndAloneWithANamedReason() throws Exception {
        ServiceAddress server = serve(IwarpEndpoint.builder());
        Connection good = connect(IwarpEndpoint.builder(), server);
        Connection goodAtServer = serverSide();
        raw(server, "474554202f");
        assertThat(refusals.take().reason()).isEqualTo(EndReason.WRONG_KEY);
        raw(server, Bytes.REQUEST_KEY + "40 01 ffff");
        assertThat(refusals.take().reason()).isEqualTo(EndReason.BAD_LENGTH);
        raw(server, Bytes.REQUEST_KEY).close();
        assertThat(refusals.take().reason()).isEqualTo(EndReason.CLOSED_EARLY);

        Socket corrupt = raw(server, Bytes.REQUEST_KEY + "40 01 0000");
        assertThat(corrupt.getInputStream().readNBytes(20)).isEqualTo(Bytes.bytes(Bytes.REPLY_KEY + "40 01 0000"));
        corrupt.getOutputStream().write(Bytes.bytes("000ec140 00000001 0000000000000000 00000000"));
        assertThat(corrupt.getInputStream().readAllBytes())
                .isEqualTo(new FpduWriter(new Framing(true, false))
                        .write(Terminate.of(TerminateCause.MPA_BAD_CRC).toSegment()));
        assertThat(serverSide().ended().join().reason()).isEqualTo(EndReason.BAD_CRC);
        assertThat(good.isEstablished() && goodAtServer.isEstablished()).isTrue();
    }

    @Test
    void aSilentClientIsDropped() throws Exception {
        Socket silent = raw(serve(IwarpEndpoint.builder().requestTimeout(SHORT)), "");
        assertThat(refusals.take().text()).endsWith("connected, but sent no MPA request within 100 ms");
        assertThatIOException().isThrownBy(silent.getInputStream()::read);
    }

    @Test
    void aSilentServerIsToldApartFromNoListener() throws Exception {
        ServerSocket silent = keep(new ServerSocket(0, 1, LOOPBACK));
        ServiceAddress address = ServiceAddress.of(LOOPBACK, silent.getLocalPort());
        Endpoint client =
                keep(IwarpEndpoint.builder().replyTimeout(Duration.ofSeconds(1)).open());
        assertThat(failure(client.connect(address))).isEqualTo(EndReason.NO_REPLY);
        silent.close();
        assertThat(failure(client.connect(address))).isEqualTo(EndReason.NO_LISTENER);
        assertThat(client.counters()).containsEntry("ended.no-reply", 1L).containsEntry("sent.request", 1L);
    }

    @Test
    void aPeerThatNeverClosesIsReset() throws Exception {
        raw(serve(IwarpEndpoint.builder().closeTimeout(SHORT)), Bytes.REQUEST_KEY + "40 01 0000");
        assertThat(serverSide().disconnect().join().reason()).isEqualTo(EndReason.CLOSE_TIMED_OUT);
    }

    @Test
    void theLongestPrivateDataNeedsAsking() throws Exception {
        ServiceAddress server = serve(IwarpEndpoint.builder());
        ConnectionOptions longest =
                ConnectionOptions.builder().privateData(new byte[508]).build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> keep(IwarpEndpoint.open()).connect(server, longest))
                .withMessage("private data is 508 bytes, but an MPA request carries at most 251");
        keep(IwarpEndpoint.builder().maxPrivateData(512).open())
                .connect(server, longest)
                .join();
        assertThat(serverSide().privateData().size()).isEqualTo(508);
    }

    @Test
    void aWildcardPeerIsLoopbackAndTheSourceCanBeChosen() throws Exception {
        int port = serve(IwarpEndpoint.builder()).port().orElseThrow();
        InetAddress from = ServiceAddress.parseHost("127.3.2.1");
        keep(IwarpEndpoint.open())
                .connect(
                        ServiceAddress.of(ServiceAddress.parseHost("0.0.0.0"), port),
                        ConnectionOptions.builder()
                                .from(from)
                                .trafficClass(0x68)
                                .build())
                .join();
        assertThat(serverSide().peer().host()).isEqualTo(from);
    }

    @Test
    void onlyAllowedNetworksGetIn() throws Exception {
        Endpoint server = keep(IwarpEndpoint.builder()
                .allow(ServiceAddress.parseHost("127.3.0.0"), 16)
                .allow(ServiceAddress.parseHost("::1"), 128)
                .open());
        int port = server.listen(ServiceAddress.of(ServiceAddress.parseHost("::"), 0), ConnectionRequest::accept)
                .address()
                .port()
                .orElseThrow();
        ServiceAddress address = ServiceAddress.of(LOOPBACK, port);
        Endpoint client = keep(IwarpEndpoint.builder().fallback(false).open());

        assertThat(failure(client.connect(address))).isEqualTo(EndReason.PEER_RESET);
        client.connect(
                        address,
                        ConnectionOptions.builder()
                                .from(ServiceAddress.parseHost("127.3.2.1"))
                                .build())
                .join();
        assertThat(server.counters()).containsEntry("dropped.not-allowed", 1L).containsEntry("tcp.accepted", 1L);
    }

    @Test
    void aPeerPastItsLimitCannotKeepManySocketsWaiting() throws Exception {
        ServiceAddress server = serve(IwarpEndpoint.builder().maxPerPeer(1).requestTimeout(Duration.ofMinutes(5)));
        for (int i = 0; i < 17; i++) {
            raw(server, "");
        }
        assertThat(failure(keep(IwarpEndpoint.open()).connect(server))).isEqualTo(EndReason.PEER_RESET);
        assertThat(refusals.take().reason()).isEqualTo(EndReason.REFUSED);
    }

    @Test
    void settingsThatCannotWorkAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(IwarpEndpoint.builder().revision(1).peerToPeer(Rtr.READ)::open)
                .withMessage("peer-to-peer mode needs MPA revision 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> keep(IwarpEndpoint.open()).connect(new ServiceAddress(LOOPBACK, 5)))
                .withMessageContaining("iWARP needs a TCP port");
    }
}
