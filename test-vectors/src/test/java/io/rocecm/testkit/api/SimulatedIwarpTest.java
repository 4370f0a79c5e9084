package io.rocecm.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.IwarpConnection;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.iwarp.MemoryTcp;
import io.rocecm.iwarp.SegmentHandler;
import io.rocecm.iwarp.codec.ReadRequest;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Whole iWARP endpoints, with their default executors and times, on a simulated clock. */
class SimulatedIwarpTest implements RequestHandler {
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.1:7471");

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryTcp network = new MemoryTcp(loop, loop::await);
    private final List<CompletableFuture<Connection>> accepted = new ArrayList<>();
    private final List<Ending> refusals = new ArrayList<>();
    private boolean decides = true;

    @Override
    public void onRequest(ConnectionRequest request) {
        if (decides) {
            accepted.add(request.accept());
        }
    }

    @Override
    public void onRefused(ServiceAddress peer, Ending why) {
        refusals.add(why);
    }

    private IwarpEndpoint.Builder builder() {
        return IwarpEndpoint.builder().network(network);
    }

    private Endpoint serve(IwarpEndpoint.Builder builder) throws IOException {
        Endpoint server = builder.open();
        server.listen(SERVER, this);
        return server;
    }

    private IwarpConnection connect(IwarpEndpoint.Builder builder) {
        return (IwarpConnection) loop.join(builder.open().connect(SERVER));
    }

    private IwarpConnection serverSide() {
        return (IwarpConnection) loop.join(accepted.get(0));
    }

    private EndReason failure(CompletableFuture<?> future) {
        return ((ConnectionException) catchThrowable(() -> loop.join(future)).getCause()).reason();
    }

    private Duration now() {
        return Duration.ofNanos(loop.nanoTime());
    }

    @Test
    void aWholeLifeTakesNoTimeAndNoOtherThread() throws Exception {
        List<Thread> threads = new ArrayList<>();
        Endpoint server = serve(builder().onSegment((connection, segment) -> threads.add(Thread.currentThread())));
        IwarpConnection client = connect(builder().peerToPeer(Rtr.READ));
        loop.join(client.send(Segment.send(new byte[1])));
        server.close();

        assertThat(loop.join(client.ended()).reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(threads).containsExactly(Thread.currentThread());
        assertThat(now()).isZero();
        assertThat(loop.runUntil(loop::isIdle) && now().isZero()).isTrue();
    }

    @Test
    void aTaskMayOpenAndCloseAnEndpoint() {
        WatchedDevice device = new WatchedDevice();
        loop.join(
                CompletableFuture.runAsync(() -> builder().device(device).open().close(), loop));
        loop.runFor(Duration.ZERO);
        assertThat(device.calls).containsExactly("close");
    }

    @Test
    void aDeadHostIsUnreachable() {
        network.unplug(SERVER.host());
        assertThat(failure(builder().open().connect(SERVER))).isEqualTo(EndReason.UNREACHABLE);
        assertThat(now()).hasSeconds(70);
    }

    @Test
    void aHostThatDiesBehindTheSynLeavesBothEndsWaiting() throws Exception {
        Endpoint server = serve(builder());
        CompletableFuture<Connection> connecting = builder().open().connect(SERVER);
        loop.runUntil(() -> server.counters().get("tcp.accepted") == 1);
        network.unplug(SERVER.host());

        loop.runUntil(() -> !refusals.isEmpty());
        assertThat(refusals).extracting(Ending::reason).containsExactly(EndReason.NO_REQUEST);
        assertThat(now()).hasSeconds(5);
        assertThat(failure(connecting)).isEqualTo(EndReason.NO_REPLY);
        assertThat(now()).hasSeconds(70);
    }

    @Test
    void anUndecidedRequestIsRejected() throws Exception {
        decides = false;
        serve(builder());
        assertThat(failure(builder().open().connect(SERVER))).isEqualTo(EndReason.REJECTED);
        assertThat(now()).hasSeconds(60);
    }

    @Test
    void anRtrThatNeverComesEndsTheServersAttempt() throws Exception {
        serve(builder());
        builder()
                .peerToPeer(Rtr.WRITE)
                .firstFpduDelay(Duration.ofMinutes(5))
                .open()
                .connect(SERVER);
        loop.runUntil(() -> !accepted.isEmpty());
        assertThat(failure(accepted.get(0))).isEqualTo(EndReason.NO_RTR);
        assertThat(now()).hasSeconds(70);
    }

    @Test
    void closingWaitsForADeadPeerOnlySoLong() throws Exception {
        Endpoint server = serve(builder());
        IwarpConnection client = connect(builder());
        network.unplug(SERVER.host());
        assertThat(loop.join(client.disconnect()).reason()).isEqualTo(EndReason.CLOSE_TIMED_OUT);
        assertThat(now()).hasSeconds(5);
        server.close();
        assertThat(now()).hasSeconds(7);
    }

    @Test
    void aRefusedMessageLeavesNoTraceAndCanBeSentAgain() throws Exception {
        List<Integer> received = new ArrayList<>();
        serve(builder().onSegment((connection, segment) -> received.add(segment.payloadSize())));
        IwarpConnection client = connect(builder().maxUnsent(1000));
        client.send(Segment.send(new byte[400]));
        CompletableFuture<Void> lastTaken = client.send(Segment.send(new byte[401]));

        assertThat(catchThrowable(() -> client.send(Segment.send(new byte[1])).getNow(null)))
                .hasCauseInstanceOf(IllegalStateException.class);
        loop.join(lastTaken);
        client.send(Segment.send(new byte[2]));
        loop.runFor(Duration.ZERO);
        assertThat(received).containsExactly(400, 401, 2);
    }

    @Test
    void twoEndsThatReadFarMoreThanTheLimitFromEachOtherBothGetItAll() throws Exception {
        List<Integer> answered = new ArrayList<>();
        SegmentHandler reader = (connection, segment) -> {
            ReadRequest.of(segment).ifPresent(read -> connection.send(read.response(new byte[300_000])));
            if (segment.tagged() && segment.last()) {
                answered.add(segment.stag());
            }
        };
        serve(builder().maxUnsent(100_000).onSegment(reader));
        IwarpConnection client = connect(builder().maxUnsent(100_000).onSegment(reader));
        IwarpConnection server = serverSide();
        for (int i = 0; i < 32; i++) {
            client.send(new ReadRequest(i, 0, 300_000, 1, 0).toSegment());
            server.send(new ReadRequest(32 + i, 0, 300_000, 1, 0).toSegment());
        }
        loop.runFor(Duration.ZERO);
        assertThat(answered)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 64).boxed().toList());
    }

    @Test
    void aPeersLimitCountsPendingRequestsAndSparesOtherPeers() throws Exception {
        Endpoint server = serve(builder().maxPerPeer(2));
        Endpoint client = builder().open();
        Connection first = loop.join(client.connect(SERVER));
        decides = false;
        client.connect(SERVER);
        assertThat(failure(client.connect(SERVER))).isEqualTo(EndReason.REJECTED);
        assertThat(now()).isZero();

        decides = true;
        ConnectionOptions elsewhere = ConnectionOptions.builder()
                .from(ServiceAddress.parseHost("192.0.2.9"))
                .build();
        assertThat(loop.join(client.connect(SERVER, elsewhere)).isEstablished()).isTrue();
        loop.join(first.disconnect());
        assertThat(loop.join(client.connect(SERVER)).isEstablished()).isTrue();
        assertThat(refusals)
                .extracting(Ending::text)
                .containsExactly("refused: 192.0.2.1 already holds as many connections as one peer may, which is 2");
        assertThat(server.counters()).containsEntry("refused.peer-limit", 1L);
    }
}
