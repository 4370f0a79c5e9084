package io.rocecm.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostedEndpointTest {
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    private static final InetAddress CLIENT = ServiceAddress.parseHost("192.0.2.1");

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);

    @TempDir
    private Path folder;

    @Test
    void runsOnTheWireAndTheClockThatItIsGiven() throws IOException {
        Path pcap = folder.resolve("frames.pcap");
        loop.runFor(Duration.ofHours(1));
        try (HostedEndpoint server = open(SERVER.host(), PlainSettings.model(null, pcap));
                HostedEndpoint client = open(CLIENT, PlainSettings.model(512, null))) {
            server.endpoint().listen(SERVER, ConnectionRequest::accept);

            assertThat(loop.join(client.endpoint().connect(SERVER)).queuePair().mtu())
                    .isEqualTo(512);
        }
        try (CaptureReader reader = CaptureReader.open(pcap)) {
            assertThat(reader.next()).isTrue();
            assertThat(Duration.ofNanos(reader.frame().timeNanos()).toMinutes()).isEqualTo(60);
        }
    }

    @Test
    void aRefusedSettingLeavesAnOldRecordingAlone() throws IOException {
        Path old = Files.writeString(folder.resolve("old.pcap"), "precious");

        assertThatThrownBy(() -> open(CLIENT, PlainSettings.model(9, old)))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(old).hasContent("precious");
    }

    @Test
    void onlyTheDisconnectionsOfTheCloseCountAsUnconfirmed() throws IOException {
        SortedMap<String, Long> counters = new TreeMap<>(Map.of("unconfirmed.dreq", 2L));
        Endpoint endpoint = (Endpoint) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Endpoint.class},
                (self, method, arguments) ->
                        method.getName().equals("close") ? counters.put("unconfirmed.dreq", 7L) : counters);
        HostedEndpoint host = new HostedEndpoint(endpoint, null, Recording.NONE, new DeafOperator());

        host.close();

        assertThat(host.unconfirmedAtClose()).isEqualTo(5);
    }

    private HostedEndpoint open(InetAddress address, EndpointSettings settings) throws IOException {
        InstantSource clock = () -> Instant.EPOCH.plusNanos(loop.nanoTime());
        return HostedEndpoint.open(
                settings,
                new HostSurroundings((wire, route) -> network.attach(address), clock, loop, new DeafOperator(), null));
    }
}
