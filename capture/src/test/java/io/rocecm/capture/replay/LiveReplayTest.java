package io.rocecm.capture.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The peer is our own listener, on a simulated network. */
@SuppressWarnings("FutureReturnValueIgnored")
class LiveReplayTest {
    private static final InetAddress US = ServiceAddress.parseHost("2001:db8:9::1");
    private static final InetAddress PEER = ServiceAddress.parseHost("2001:db8:9::2");
    private static final ServiceAddress SERVICE = ServiceAddress.of(PEER, 7000);

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Endpoint server = RoceEndpoint.open(network.attach(PEER));
    private final List<Frame> wire = new ArrayList<>();
    private final List<ReplayedConnection> results = new ArrayList<>();

    private CompletableFuture<ReplaySummary> start(LiveReplay replay, Take take) throws IOException {
        network.intercept(frame -> {
            wire.add(frame);
            network.deliver(frame);
        });
        Take.feed(take.toPcap(), replay::add);
        return replay.start(network.attach(US), QueuePairPort.none(), results::add);
    }

    @Test
    void theCapturedReqGoesOutWithOurNames() throws IOException {
        server.listen(ServiceAddress.of(PEER, 7476), ConnectionRequest::accept);
        Take take = Take.of("accept-ipv4").set(1, "vendorId", 0x15b3).set(1, "srq", 1);

        assertThat(loop.join(start(new LiveReplay(PEER), take))).isEqualTo(new ReplaySummary(1, 0, 0, 0, 0, false));

        assertThat(wire).hasSize(5).allSatisfy(frame -> {
            assertThat(frame.hasValidIcrc()).isTrue();
            assertThat(frame.ip().destination()).isIn(US, PEER);
            assertThat(HexFormat.of().formatHex(frame.toBytes())).doesNotContain("c000020b", "c000020c");
        });
        Req live = (Req) wire.get(0).mad().orElseThrow().message();
        assertThat(live.diff(take.message(1)))
                .extracting(difference -> difference.field().name())
                .containsExactlyInAnyOrder(
                        "localCommId",
                        "localCaGuid",
                        "localQpn",
                        "startingPsn",
                        "primaryPath.localGid",
                        "primaryPath.remoteGid",
                        "privateData");
        assertThat(Choices.applicationData(live)).isEqualTo(Choices.applicationData((Req) take.message(1)));
        assertThat(results.get(0).exchange()).hasSize(5);
        assertThat(server.connections()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, 5000, 5200", "false, 0, 0"})
    void thePaceIsTheCapturedOneOrNone(boolean paced, long earliestMillis, long latestMillis) throws IOException {
        server.listen(SERVICE, ConnectionRequest::accept);
        loop.join(start(
                new LiveReplay(SERVICE).paced(paced), Take.of("accept-ipv4").delay(4, Duration.ofSeconds(5))));
        assertThat(loop.nanoTime() / 1_000_000).isBetween(earliestMillis, latestMillis);
    }

    @Test
    void longPausesAndLongCapturesAreCut() throws IOException {
        server.listen(SERVICE, ConnectionRequest::accept);
        ReplaySummary summary = loop.join(
                start(new LiveReplay(SERVICE).limit(70), Take.of("cmtime-100").delay(300, Duration.ofDays(1))));
        assertThat(summary).isEqualTo(new ReplaySummary(100, 30, 0, 0, 0, false));
        assertThat(Duration.ofNanos(loop.nanoTime())).isLessThan(Duration.ofSeconds(20));
    }

    @ParameterizedTest
    @CsvSource({"accept-ipv4, 1", "reject-consumer, 0", "unanswered, 0", "client-gives-up, 0"})
    void aFailureCountsOnlyIfTheCapturedConnectionDidNotFail(String name, int differences) throws IOException {
        assertThat(loop.join(start(new LiveReplay(SERVICE), Take.of(name))).differences())
                .isEqualTo(differences);
        assertThat(results.get(0).remarks()).hasSize(1);
        assertThat(Duration.ofNanos(loop.nanoTime())).isLessThanOrEqualTo(Duration.ofSeconds(10));
    }

    @Test
    void stoppingClosesWhatIsOpen() throws IOException {
        server.listen(SERVICE, ConnectionRequest::accept);
        LiveReplay replay = new LiveReplay(SERVICE);
        CompletableFuture<ReplaySummary> run = start(replay, Take.of("nvme-connect"));
        assertThat(loop.runUntil(() -> server.connections().size() == 2)).isTrue();
        replay.stop();
        assertThat(loop.join(run)).isEqualTo(new ReplaySummary(2, 0, 0, 0, 0, false));
        assertThat(server.connections()).isEmpty();
        assertThat(Duration.ofNanos(loop.nanoTime())).isLessThan(Duration.ofSeconds(1));
    }

    @Test
    void aStrayRequestFromAnotherHostIsNotAnswered() throws IOException {
        server.listen(SERVICE, ConnectionRequest::accept);
        Take take = Take.of("accept-ipv6");
        CompletableFuture<ReplaySummary> run = start(new LiveReplay(SERVICE), take);
        loop.runFor(Duration.ofMillis(10));
        network.deliver(take.frame(1).toBuilder()
                .addresses(take.frame(1).ip().source(), US)
                .build());
        loop.join(run);
        assertThat(wire).hasSize(5);
    }
}
