package io.rocecm.tools;

import static io.rocecm.tools.SocketClient.about;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The daemon dies or is replaced, and its clients live on. */
@Timeout(60)
class ServeRestartTest {
    @RegisterExtension
    final Served served = new Served();

    private String state() {
        return " --state " + served.folder.resolve("state");
    }

    private SocketClient listener(String name, int port) throws IOException {
        SocketClient client = served.client();
        client.ok("name", "'name':'" + name + "'");
        client.ok("listen", "'address':'" + served.host + ":" + port + "'");
        return client;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void afterAKillNamedClientsGetTheirConnectionsBack(boolean ernic) throws Exception {
        FileDevice device = FileDevice.in(served.folder);
        String options = (ernic ? device.options() + " --drain-timeout 1ms" : "--device none") + state();
        Served.Pair named;
        Served.Pair nameless;
        try (Launched first = Launched.start(ProcessBuilder.Redirect.PIPE, served.commandLine(options))) {
            assertThat(first.readLine()).contains("serving");
            named = served.establish(listener("caméra", 1), 1, "'steps':true,'qpn':2");
            nameless = served.establish(served.listener(2), 2, "'qpn':3");
            first.close();
            first.status();
        }
        served.start(options);

        assertThat(nameless.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(List.of(device.isEnabled(2), device.isEnabled(3))).containsExactly(ernic, false);
        assertThat(served.client().ok("name", "'name':'other'").get("adopted").asInt())
                .isZero();
        SocketClient back = served.client();
        assertThat(back.ok("name", "'name':'caméra'").get("adopted").asInt()).isOne();
        JsonNode adopted = back.next("adopted");
        for (String field : List.of("peer", "local", "localQpn", "remoteQpn", "sendPsn", "receivePsn", "mtu")) {
            assertThat(adopted.get(field)).as(field).isEqualTo(named.ours().get(field));
        }
        assertThat(named.theirs().isEstablished()).isTrue();
        back.ok("listen", "'address':'" + served.host + ":1'");
        assertThat(served.establish(back, 1, "").ours().get("localQpn").asInt()).isNotEqualTo(2);

        back.ok("disconnect", about(adopted));
        back.step("stop", "stopped");
        back.next("disconnected");
        assertThat(named.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
    }

    @Test
    void aClientGetsBackMoreConnectionsThanItMayLeaveUnread() throws Exception {
        int count = 8000;
        String options = "--device none --keep-on-exit --quiet" + state();
        served.start(options);
        SocketClient client = served.client();
        client.ok("name", "'name':'many'");
        // Their private data makes the events of a few connections as long as those of many.
        byte[] data = new byte[196];
        Arrays.fill(data, (byte) 1);
        ServiceAddress peer = ServiceAddress.parse(Invocation.freshLoopback() + ":7471");
        served.peer.listen(
                peer,
                request -> request.accept(ConnectionOptions.builder()
                        .privateData(PrivateData.of(data))
                        .build()));
        for (int done = 0; done < count; done += 100) {
            for (int i = 0; i < 100; i++) {
                client.ok("connect", "'address':'" + peer + "'");
            }
            for (int i = 0; i < 100; i++) {
                client.next("established");
            }
        }
        served.daemon.interrupt();

        served.start(options);
        SocketClient back = served.client();
        assertThat(back.ok("name", "'name':'many'").get("adopted").asInt()).isEqualTo(count);
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += back.next("adopted").toString().length();
        }
        assertThat(bytes).isGreaterThan(4 << 20);
    }

    @Test
    void keptConnectionsWaitForTheirClientOnlySoLong() throws Exception {
        String options = "--device none --keep-on-exit" + state();
        served.start(options);
        SocketClient client = listener("camera", 1);
        Served.Pair kept = served.establish(client, 1, "'steps':true");
        Served.Pair closedMeanwhile = served.establish(client, 1, "'steps':true");
        assertThat(served.daemon.interrupt().status()).isZero();
        assertThat(client.read()).isNull();

        assertThat(Invocation.run(served.commandLine(options + " --address 192.0.2.1")
                                .split(" "))
                        .status())
                .isEqualTo(2);
        served.start(options);
        closedMeanwhile.theirs().disconnect().join();
        served.daemon.awaitOutput("disconnected");
        assertThat(served.run("status").out()).contains("Connections: 1");
        served.daemon.interrupt();
        assertThat(kept.theirs().isEstablished()).isTrue();

        served.start(options + " --adopt-timeout 100ms");
        assertThat(kept.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        served.daemon.awaitOutput("client camera has left: it did not come back within 100 ms");
    }

    @Test
    void theOptionsAgainstPeersAreTaken() throws Exception {
        served.start("--keep-alive 5s --allow 127.0.0.0/8 --max-per-peer 1");
        SocketClient client = served.listener(1);
        served.establish(client, 1, "");
        served.call(1);
        assertThat(client.next("rejected").get("reason").asInt()).isEqualTo(3);
    }
}
