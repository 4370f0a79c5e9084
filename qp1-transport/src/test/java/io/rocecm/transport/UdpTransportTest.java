package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Udp;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real sockets and threads, on loopback. */
class UdpTransportTest {
    private final ServiceAddress address = ServiceAddress.of(freshLoopback(), 7471);
    private final BlockingQueue<Frame> received = new LinkedBlockingQueue<>();
    private Endpoint server;

    @BeforeEach
    void openServer() throws IOException {
        server = RoceEndpoint.open(UdpTransport.open().tappedBy((direction, frame) -> {
            if (direction == FrameTap.Direction.RECEIVED) {
                received.add(frame);
            }
        }));
    }

    @AfterEach
    void closeServer() {
        server.close();
    }

    @Test
    void eachClientFindsAnAddressOfItsOwnAndSendsIdentificationZero() throws Exception {
        server.listen(address, ConnectionRequest::accept);
        try (Endpoint first = RoceEndpoint.open(UdpTransport.open());
                Endpoint second = RoceEndpoint.open(UdpTransport.open())) {
            Connection one = first.connect(address).get();
            Connection other = second.connect(
                            address,
                            ConnectionOptions.builder().trafficClass(104).build())
                    .get();
            assertThat(one.local().host()).isNotIn(other.local().host(), address.host());
            assertThat(one.queuePair().mtu()).isEqualTo(4096);
        }
        assertThat(received)
                .hasSize(6)
                .allSatisfy(frame ->
                        assertThat(((Ipv4) frame.ip()).identification()).isZero());
    }

    @Test
    void theIdentificationIsSolvedForAndAFrameThatNoneFitsIsDropped() throws Exception {
        server.listen(address, ConnectionRequest::accept);
        InetAddress from = freshLoopback();
        Frame dreq = Frame.builder()
                .addresses(from, address.host())
                .sourcePort(Udp.ROCE_PORT)
                .identification(0xBEEF)
                .mad(Mad.of(7, Dreq.builder().localCommId(1).build()))
                .build();
        byte[] damaged = dreq.udpPayload();
        damaged[100] ^= 1;
        try (DatagramSocket peer = new DatagramSocket(Udp.ROCE_PORT, from)) {
            for (byte[] payload : List.of(damaged, new byte[3], dreq.udpPayload())) {
                peer.send(new DatagramPacket(payload, payload.length, address.host(), Udp.ROCE_PORT));
            }
            assertThat(received.take()).isEqualTo(dreq);
        }
        assertThat(server.counters()).containsEntry("dropped.bad-icrc", 1L).containsEntry("dropped.malformed", 1L);
    }

    @Test
    void aBusyPortIsNamedAndIsFreeAgainAfterClose() throws Exception {
        server.listen(address, ConnectionRequest::accept);
        try (Endpoint rival = RoceEndpoint.open(UdpTransport.open())) {
            assertThatThrownBy(() -> rival.listen(address, ConnectionRequest::accept))
                    .isInstanceOf(BindException.class)
                    .hasMessageStartingWith("UDP port 4791 on " + address.host().getHostAddress() + " is in use");
            server.close();
            assertThat(rival.listen(address, ConnectionRequest::accept).address())
                    .isEqualTo(address);
        }
    }

    @Test
    void aBlockedHandlerDelaysNoOtherConnectionAndMayWaitOnFutures() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        CompletableFuture<Ending> served = new CompletableFuture<>();
        server.listen(address, request -> {
            if (request.number() == 1) {
                release.await();
            } else {
                served.complete(request.accept().get().disconnect().get());
            }
        });
        try (Endpoint client = RoceEndpoint.open(UdpTransport.open())) {
            CompletableFuture<Connection> blocked = client.connect(address);
            assertThat(client.connect(address).get().ended().get().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
            assertThat(served.get().reason()).isEqualTo(EndReason.DISCONNECTED);
            assertThat(blocked).isNotDone();
        } finally {
            release.countDown();
        }
    }

    @Test
    void anEndpointCanReachItselfAndBeClosedFromItsOwnThread() throws Exception {
        Endpoint both = RoceEndpoint.builder(UdpTransport.open())
                .callbacks(Runnable::run)
                .open();
        both.listen(address, request -> request.accept().thenRun(both::close));
        Connection connection = both.connect(address).get();
        assertThat(connection.ended().get().reason()).isEqualTo(EndReason.ENDPOINT_CLOSED);
        both.closeAsync().get();
    }

    @Test
    void connectsThatRaceWithCloseAllEnd() throws Exception {
        server.listen(address, ConnectionRequest::accept);
        Endpoint client = RoceEndpoint.open(UdpTransport.open());
        List<CompletableFuture<Object>> outcomes = IntStream.range(0, 60)
                .parallel()
                .mapToObj(i -> {
                    if (i == 20) {
                        client.closeAsync();
                    }
                    return client.connect(address)
                            .thenCompose(Connection::ended)
                            .handle((ending, failure) -> (Object)
                                    (failure == null ? ending : ((ConnectionException) failure.getCause()).ending())
                                            .reason());
                })
                .toList();
        assertThat(outcomes).map(CompletableFuture::join).containsOnly(EndReason.ENDPOINT_CLOSED);
    }

    @Test
    void aWildcardListenerServesAnAddressThatAppearsLater() throws Exception {
        FakeTables host = new FakeTables();
        List.of("eth0", "eth0.7", "tun0").forEach(host::remove);
        try (Endpoint early = RoceEndpoint.open(UdpTransport.open(host.router(HostRouter.builder())))) {
            early.listen(ServiceAddress.parse("0.0.0.0:7471"), ConnectionRequest::accept);

            host.put(FakeTables.eth0(FakeTables.ETH, true, FakeTables.OWN, 65536, address.host()));

            // The client repeats a REQ that comes too early.
            assertThat(server.connect(address).get().peer().host()).isEqualTo(address.host());
        }
        assertThat(host.watchers).isEmpty();
    }

    @Test
    void loopbackAloneNeitherReadsNorWatchesTheHost() throws Exception {
        FakeTables host = new FakeTables();
        try (Endpoint both = RoceEndpoint.open(UdpTransport.open(host.router(HostRouter.builder())))) {
            both.listen(address, ConnectionRequest::accept);
            both.connect(address).get();

            assertThat(host.watchers).isEmpty();
            assertThat(host.reads).hasValue(0);
        }
    }

    /** Other builds may be running on this host. */
    private static InetAddress freshLoopback() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return ServiceAddress.parseHost(
                "127.%d.%d.%d".formatted(random.nextInt(64, 255), random.nextInt(256), random.nextInt(1, 255)));
    }
}
