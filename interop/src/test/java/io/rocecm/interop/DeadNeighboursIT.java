package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The kernel holds what is sent to a dead host while it asks for its MAC, and charges that to the socket that all peers share. */
class DeadNeighboursIT {
    /** The cable leads nowhere, and the kernel never gives up asking. */
    private static final String NETWORK = """
            set -e
            ip link set lo up
            ip link add board0 type veth peer name cable0
            ip link set board0 up
            ip link set cable0 up
            for host in 1 2 3 4; do ip addr add 192.0.2.$host/24 dev board0; done
            echo 600000 > /proc/sys/net/ipv4/neigh/board0/retrans_time_ms
            exec "$@"
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void twoDeadHostsDoNotKeepALiveOneOut() {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = System.getProperty("java.class.path");

        Program hosts =
                lab.local("unshare", "-n", "sh", "-c", NETWORK, "sh", java, "-cp", classes, Hosts.class.getName());

        assertThat(hosts.awaitSuccess().lines()).contains("connected from 192.0.2.4");
    }

    /** The board and its three peers. A peer dies when its address is taken away. */
    static final class Hosts {
        private static final ServiceAddress BOARD = ServiceAddress.parse("192.0.2.1:7471");
        private static final List<String> DYING = List.of("192.0.2.2", "192.0.2.3");
        private static final int EACH = 300;

        private Hosts() {}

        public static void main(String[] arguments) throws Exception {
            try (Endpoint board = RoceEndpoint.open(UdpTransport.open());
                    Endpoint peers = RoceEndpoint.open(UdpTransport.open())) {
                board.listen(BOARD, ConnectionRequest::accept);
                for (String host : DYING) {
                    for (int i = 0; i < EACH; i++) {
                        connect(peers, host);
                    }
                }
                awaitForAll(board, "received.rtu");
                for (String host : DYING) {
                    new ProcessBuilder("ip", "addr", "del", host + "/24", "dev", "board0")
                            .inheritIO()
                            .start()
                            .waitFor();
                }
                board.connections().forEach(Connection::close);
                awaitForAll(board, "sent.dreq");

                System.out.println("connected from "
                        + connect(peers, "192.0.2.4").local().host().getHostAddress());
            }
        }

        private static Connection connect(Endpoint peers, String host) {
            ConnectionOptions options = ConnectionOptions.builder()
                    .from(ServiceAddress.parseHost(host))
                    .timeout(Duration.ofSeconds(20))
                    .build();
            return peers.connect(BOARD, options).join();
        }

        private static void awaitForAll(Endpoint board, String counter) throws InterruptedException {
            while (board.counters().get(counter) < (long) DYING.size() * EACH) {
                Thread.sleep(10);
            }
        }
    }
}
