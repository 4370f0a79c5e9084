package io.rocecm.transport;

import static io.rocecm.transport.FakeTables.ETH;
import static io.rocecm.transport.FakeTables.OTHER;
import static io.rocecm.transport.FakeTables.OWN;
import static io.rocecm.transport.FakeTables.eth0;
import static io.rocecm.transport.FakeTables.ip;
import static io.rocecm.transport.FakeTables.scoped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.internal.Callbacks;
import io.rocecm.transport.route.Addresses;
import io.rocecm.transport.route.BoundLinks;
import io.rocecm.transport.route.HostTables.Nic;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What both transports hold while the host changes, on a simulated clock. */
class BoundLinksTest {
    private static final InetAddress FIRST = ip("10.0.0.1");
    private static final InetAddress LATER = ip("10.0.0.2");
    private static final InetAddress V6 = ip("2001:db8::1");

    private final FakeTables host = new FakeTables();
    private final SimulatedLoop loop = new SimulatedLoop();
    /** With the scope that each was opened with. */
    private final Map<InetAddress, Integer> sockets = new HashMap<>();

    private final Set<InetAddress> tentative = new HashSet<>();
    private final Set<InetAddress> taken = new HashSet<>();
    private final List<Link> changes = new ArrayList<>();
    private final List<String> reports = new ArrayList<>();
    private BoundLinks bound = boundBy(HostRouter.builder());

    private BoundLinks boundBy(HostRouter.Builder given) {
        return new BoundLinks(host.router(given, loop).inside, loop, new BoundLinks.Holder() {
            @Override
            public boolean hold(Link link) throws IOException {
                if (taken.contains(link.address())) {
                    throw new BindException("taken");
                }
                return !tentative.contains(link.address())
                        && sockets.put(link.address(), Addresses.scope(link.address())) == null;
            }

            @Override
            public void release(InetAddress address) {
                sockets.remove(address);
            }

            @Override
            public void changed(Link link) {
                changes.add(link);
            }
        });
    }

    private void run(Duration time) {
        Callbacks.divertingReports((what, fault) -> reports.add(what), () -> loop.runFor(time));
    }

    private void change(Nic nic) {
        host.put(nic);
        run(Duration.ofMillis(20));
    }

    private void hasAddresses(InetAddress... addresses) {
        change(eth0(ETH, true, OWN, 1500, addresses));
    }

    @Test
    void aWildcardGainsAndLosesTheAddressesOfItsFamily() throws IOException {
        bound.bind(ip("0.0.0.0"));

        hasAddresses(LATER, V6);
        assertThat(sockets).containsKey(LATER).doesNotContainKeys(FIRST, V6);
        hasAddresses(FIRST, LATER);

        assertThat(changes).extracting(Link::address).containsExactly(LATER, FIRST);
    }

    @Test
    void aWildcardMayBeBoundBeforeThereIsAnyAddress() throws IOException {
        List.of("eth0", "eth0.7", "tun0").forEach(host::remove);
        assertThat(bound.bind(ip("::"))).isEmpty();

        hasAddresses(FIRST, V6);

        assertThat(sockets).containsOnlyKeys(FIRST, V6);
    }

    @Test
    void whatCanNeverAppearOrIsNamedAndMissingIsStillRefused() {
        assertThatThrownBy(() -> bound.bind(LATER)).hasMessage("10.0.0.2 is not an address of this host");
        assertThatThrownBy(
                        () -> boundBy(HostRouter.builder().address(V6).mac(OWN)).bind(ip("0.0.0.0")))
                .hasMessageContaining("given by hand");
        assertThat(host.watchers).isEmpty();
    }

    @Test
    void aTentativeAddressIsHeldOnceItIsReady() throws IOException {
        tentative.add(V6);
        hasAddresses(V6);
        assertThat(bound.bind(ip("::"))).extracting(Link::address).doesNotContain(V6);
        run(Duration.ofMillis(500));

        tentative.clear();
        hasAddresses(V6);

        assertThat(changes).extracting(Link::address).containsExactly(V6);
        assertThat(reports).isEmpty();
    }

    @Test
    void aTakenPortIsReportedOnceAndTriedUntilItIsFree() throws IOException {
        bound.bind(ip("0.0.0.0"));
        taken.add(LATER);
        hasAddresses(FIRST, LATER);
        run(Duration.ofHours(1));

        taken.clear();
        run(Duration.ofSeconds(32));

        assertThat(sockets).containsKey(LATER);
        assertThat(reports).containsExactly("cannot receive on 10.0.0.2 for now");
        assertThat(loop.isIdle()).isTrue();
    }

    @Test
    void aWildcardThatFailsKeepsNothing() throws IOException {
        bound.bind(ip("10.0.7.1"));
        taken.add(ip("10.0.9.1"));

        assertThatThrownBy(() -> bound.bind(ip("0.0.0.0"))).hasMessage("taken");

        assertThat(sockets).containsOnlyKeys(ip("10.0.7.1"));
        hasAddresses(FIRST, LATER);
        assertThat(changes).isEmpty();
    }

    @Test
    void aNamedAddressFollowsItsMacItsMtuAndItsInterfacesState() throws IOException {
        bound.bind(FIRST);

        change(eth0(ETH, true, OTHER, 1500, FIRST, LATER));
        change(eth0(ETH, true, OTHER, 9000, FIRST));
        change(eth0(ETH, false, OTHER, 9000, FIRST));
        assertThat(sockets).isEmpty();
        change(eth0(ETH, true, OWN, 9000, FIRST));

        assertThat(changes)
                .containsExactly(
                        new Link(FIRST, OTHER, OptionalInt.empty(), 1500),
                        new Link(FIRST, OTHER, OptionalInt.empty(), 9000),
                        new Link(FIRST, OWN, OptionalInt.empty(), 9000));
    }

    @Test
    void aLinkLocalAddressFollowsItsInterfaceToANewScopeAndNoOther() throws IOException {
        bound.bind(scoped("fe80::1", ETH));
        change(new Nic(5, "eth1", true, true, OWN, 1500, Optional.empty(), List.of(scoped("fe80::1", 5))));

        change(eth0(9, true, OWN, 1500, scoped("fe80::1", 9)));

        assertThat(sockets).isEqualTo(Map.of(ip("fe80::1"), 9));
    }

    @Test
    void soDoesOneThatWasGivenByHand() throws IOException {
        bound = boundBy(HostRouter.builder().address(scoped("fe80::1", ETH)));
        bound.bind(ip("::"));

        change(eth0(9, true, OWN, 1500, scoped("fe80::1", 9)));

        assertThat(sockets).isEqualTo(Map.of(ip("fe80::1"), 9));
    }

    @Test
    void aFailedReadingChangesNothingAndIsRepeated() throws IOException {
        bound.bind(FIRST);
        host.unreadable = true;
        change(eth0(ETH, true, OTHER, 1500, FIRST));
        assertThat(sockets).containsKey(FIRST);

        host.unreadable = false;
        run(Duration.ofSeconds(2));

        assertThat(changes).extracting(Link::mac).containsExactly(OTHER);
    }

    @Test
    void aBurstIsReadOnceAndThenNothingRuns() throws IOException {
        bound.bind(FIRST);
        host.reads.set(0);

        for (int mtu = 1000; mtu <= 1500; mtu++) {
            host.put(eth0(ETH, true, OWN, mtu, FIRST));
        }
        run(Duration.ofMillis(20));

        assertThat(host.reads).hasValue(1);
        assertThat(changes).isEmpty();
        assertThat(loop.isIdle()).isTrue();
    }

    @Test
    void closingEndsTheWatch() throws IOException {
        bound.bind(ip("0.0.0.0"));
        host.put(eth0(ETH, true, OWN, 1500, LATER));

        bound.close();
        run(Duration.ofSeconds(1));

        assertThat(host.watchers).isEmpty();
        assertThat(changes).isEmpty();
    }
}
