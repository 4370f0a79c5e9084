package io.rocecm.transport;

import static io.rocecm.transport.FakeTables.ETH;
import static io.rocecm.transport.FakeTables.OTHER;
import static io.rocecm.transport.FakeTables.OWN;
import static io.rocecm.transport.FakeTables.TUNNEL;
import static io.rocecm.transport.FakeTables.VLAN;
import static io.rocecm.transport.FakeTables.ip;
import static io.rocecm.transport.FakeTables.scoped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.transport.route.Addresses;
import io.rocecm.transport.route.HostTables;
import io.rocecm.transport.route.HostTables.Hop;
import io.rocecm.transport.route.HostTables.Neighbour;
import io.rocecm.transport.route.LinuxTables;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HostRouterTest {
    private static final MacAddress DEVICE = MacAddress.parse("02:00:00:00:00:0f");

    private final FakeTables host = new FakeTables();
    private final SimulatedLoop thread = new SimulatedLoop();
    private HostRouter router = host.router(HostRouter.builder(), thread);

    private CompletableFuture<Route> route(String from, String peer) {
        return settled(router.route(from == null ? null : ip(from), ip(peer), thread));
    }

    private CompletableFuture<Route> settled(CompletionStage<Route> route) {
        thread.await(route.toCompletableFuture());
        return route.toCompletableFuture();
    }

    private void assertFails(String from, String peer, EndReason reason, String text) {
        assertThatThrownBy(route(from, peer)::join)
                .cause()
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        ConnectionException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }

    @Test
    void loopbackIsAnsweredAtOnceWithoutTheKernel() throws IOException {
        assertThat(route("127.0.0.2", "127.0.0.3").getNow(null).nextHopMac()).isEqualTo(MacAddress.ZERO);
        assertThat(router.links(ip("127.9.9.9"))).hasSize(1);
        assertThat(host.reads).hasValue(0);
    }

    @Test
    void connectionsOfTheSameLoopbackAddressesShareOneRoute() {
        Route first = route("127.0.0.2", "127.0.0.3").join();

        assertThat(route("127.0.0.2", "127.0.0.4").join().peer()).isEqualTo(ip("127.0.0.4"));
        assertThat(route("127.0.0.5", "127.0.0.3").join().local()).isEqualTo(ip("127.0.0.5"));
        assertThat(route("127.0.0.2", "127.0.0.3").join()).isSameAs(first);
    }

    @Test
    void thePriorityFollowsTheEgressMapWithoutReadingItAgain() throws IOException {
        router.links(ip("0.0.0.0"));
        host.reads.set(0);

        assertThat(router.vlanPriority(ip("10.0.7.1"), 0x68)).isEqualTo(5);
        assertThat(router.vlanPriority(ip("10.0.7.1"), 0x60)).isZero();
        assertThat(router.vlanPriority(ip("10.0.0.1"), 0x68)).isZero();
        assertThat(host.reads).hasValue(0);
    }

    @Test
    void aPeerBehindAGatewayOnAVlanGetsTheGatewaysMac() throws IOException {
        host.answer(host.route("10.8.0.2", "10.0.7.254", VLAN, "10.0.7.1"), OTHER);

        assertThat(route(null, "10.8.0.2").join())
                .isEqualTo(new Route(ip("10.0.7.1"), ip("10.8.0.2"), OWN, OTHER, OptionalInt.of(7), 64));
        assertThat(router.links(ip("10.0.7.1")))
                .containsExactly(new Link(ip("10.0.7.1"), OWN, OptionalInt.of(7), 9000));
    }

    @Test
    void manyConnectsToManyPeersShareTheirLookUps() {
        IntStream.range(0, 10)
                .forEach(i -> host.answer(host.route("10.8.0." + i, "10.0.0.254", ETH, "10.0.0.1"), OTHER));

        List<CompletableFuture<Route>> routes = IntStream.range(0, 10_000)
                .mapToObj(
                        i -> router.route(null, ip("10.8.0." + i % 10), thread).toCompletableFuture())
                .toList();

        assertThat(routes).allMatch(route -> thread.join(route).nextHopMac().equals(OTHER));
        assertThat(host.solicited).hasSize(1);
        assertThat(host.reads).hasValueLessThan(1000);
    }

    @Test
    void aStaleNeighbourIsUsedAndCheckedAgain() {
        Hop hop = host.route("10.0.0.2", "10.0.0.2", ETH, "10.0.0.1");
        host.table.put(hop, new Neighbour(Neighbour.State.STALE, OTHER));

        assertThat(route(null, "10.0.0.2").join().nextHopMac()).isEqualTo(OTHER);
        assertThat(host.solicited).containsExactly(hop);
    }

    @Test
    void aSilentNeighbourFailsAndIsAskedAfreshNextTime() {
        Hop hop = host.route("10.8.0.2", "10.0.0.254", ETH, "10.0.0.1");
        assertFails(null, "10.8.0.2", EndReason.NO_NEIGHBOUR, "the gateway 10.0.0.254 does not answer ARP on eth0");
        assertThat(Duration.ofNanos(thread.nanoTime())).isBetween(Duration.ofSeconds(4), Duration.ofMillis(4010));

        host.table.put(hop, new Neighbour(Neighbour.State.FAILED, MacAddress.ZERO));
        host.answer(hop, OTHER);
        assertThat(route(null, "10.8.0.2").join().nextHopMac()).isEqualTo(OTHER);
    }

    @Test
    void ourOwnAddressAndALinkWithoutMacsNeedNoNeighbour() {
        host.route("10.0.0.1", "10.0.0.1", 1, "10.0.0.1");
        host.route("10.0.9.2", "10.0.9.2", TUNNEL, "10.0.9.1");

        assertThat(route(null, "10.0.0.1").join().nextHopMac()).isEqualTo(OWN);
        assertThat(route(null, "10.0.9.2").join().nextHopMac()).isEqualTo(MacAddress.ZERO);
        assertThat(host.solicited).isEmpty();
    }

    @Test
    void aLinkLocalPeerWithoutScopeIsFoundByOurAddress() {
        host.answer(host.route("fe80::2", "fe80::2", ETH, "fe80::1"), OTHER);

        InetAddress local = route("fe80::1", "fe80::2").join().local();

        assertThat(Addresses.scope(local)).isEqualTo(ETH);
        assertFails(null, "fe80::2", EndReason.NO_ROUTE, "fe80::2%eth0");
        assertThat(settled(router.route(null, scoped("fe80::2", ETH), thread))
                        .join()
                        .nextHopMac())
                .isEqualTo(OTHER);
    }

    @Test
    void eachFailureHasItsOwnReason() {
        assertFails(null, "10.8.0.2", EndReason.NO_ROUTE, "no route to 10.8.0.2");
        assertFails(null, "224.0.0.1", EndReason.NO_ROUTE, "not the address of one host");
        assertFails("10.0.0.9", "10.0.0.2", EndReason.ADDRESS_UNAVAILABLE, "10.0.0.9 is not an address");
        assertFails("10.0.5.1", "10.0.5.2", EndReason.ADDRESS_UNAVAILABLE, "10.0.5.1 is not an address");
        assertFails("10.0.0.1", "fe80::2", EndReason.ADDRESS_UNAVAILABLE, "IPv4 or IPv6 for both");
        assertFails("127.0.0.1", "10.0.0.2", EndReason.ADDRESS_UNAVAILABLE, "loopback");
    }

    @Test
    void everythingCanBeGivenByHand() throws IOException {
        router = host.router(
                HostRouter.builder()
                        .address(ip("10.3.0.1"))
                        .mac(DEVICE)
                        .nextHopMac(OTHER)
                        .vlan(9)
                        .interfaceMtu(4200),
                thread);

        assertThat(route(null, "10.3.0.2").join())
                .isEqualTo(new Route(ip("10.3.0.1"), ip("10.3.0.2"), DEVICE, OTHER, OptionalInt.of(9), 64));
        assertThat(router.links(ip("0.0.0.0")))
                .containsExactly(new Link(ip("10.3.0.1"), DEVICE, OptionalInt.of(9), 4200));
    }

    @Test
    void anAddressOfTheDeviceAloneUsesTheHostsNeighboursButNotItsMac() {
        host.answer(host.route("10.0.0.2", "10.0.0.2", ETH, "10.0.0.1"), OTHER);
        router = host.router(HostRouter.builder().address(ip("10.0.0.50")), thread);
        assertFails(null, "10.0.0.2", EndReason.ADDRESS_UNAVAILABLE, "give its MAC");

        router = host.router(HostRouter.builder().address(ip("10.0.0.50")).mac(DEVICE), thread);
        assertThat(route(null, "10.0.0.2").join())
                .isEqualTo(new Route(ip("10.0.0.50"), ip("10.0.0.2"), DEVICE, OTHER, OptionalInt.empty(), 64));
    }

    @Test
    void aNamedInterfaceExcludesTheOthers() throws IOException {
        host.route("10.0.9.2", "10.0.9.2", TUNNEL, "10.0.9.1");
        router = host.router(HostRouter.builder().networkInterface("eth0"), thread);

        assertThat(router.links(ip("0.0.0.0")))
                .extracting(Link::address)
                .containsExactly(ip("10.0.0.1"), ip("10.0.7.1"));
        assertFails(null, "10.0.9.2", EndReason.NO_ROUTE, "through eth0");
    }

    @Test
    void impossibleValuesAreRefused() {
        assertThatThrownBy(() -> HostRouter.builder().vlan(4095)).hasMessageContaining("4094");
        assertThatThrownBy(() -> HostRouter.builder().nextHopMac(MacAddress.ZERO))
                .hasMessageContaining("one interface");
        assertThatThrownBy(() -> HostRouter.builder().mac(MacAddress.parse("01:00:5e:00:00:01")))
                .hasMessageContaining("one interface");
    }

    @Test
    void theThreadThatWatchesTheRealKernelEndsWithItsWatch() throws InterruptedException {
        CompletableFuture<Thread> watcher = new CompletableFuture<>();
        HostTables.Watch watch = new LinuxTables().watch(() -> watcher.complete(Thread.currentThread()));
        Thread started = watcher.join();

        watch.close();

        started.join(60_000);
        assertThat(started.isAlive()).isFalse();
    }

    @Test
    void theRealKernelDescribesLoopback() throws IOException {
        HostTables kernel = new LinuxTables();

        assertThat(kernel.interfaces())
                .filteredOn(nic -> nic.name().equals("lo"))
                .singleElement()
                .satisfies(lo -> assertThat(lo.addresses()).contains(ip("127.0.0.1")));
        assertThat(kernel.path(null, ip("127.1.2.3"), HostTables.ANY_INTERFACE)
                        .orElseThrow()
                        .local())
                .isTrue();
    }
}
