package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.capture.file.PcapTap;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.host.rping.Rping;
import io.rocecm.transport.FrameTap;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One wrong value on its way to a register must stop a ping, and {@code analyze} must say which it was. */
class CorruptedRegistersTest {
    private static final ServiceAddress SERVER = ServiceAddress.parse("10.0.0.2:7174");
    private static final InetAddress CLIENT = ServiceAddress.parseHost("10.0.0.1");
    private static final int QUEUE_PAIR_2 = 0x2_0300;

    /** What is added to a field of 24 bits, or to the MTU's code. */
    enum Fault {
        NONE(0, 0, ""),
        DESTINATION_QPN(0x48, 1, "wrong-qpn"),
        SEND_PSN_AHEAD(0x40, 1, "unexpected-psn"),
        SEND_PSN_BEHIND(0x40, -1, "unexpected-psn"),
        SEND_PSN_FAR_OFF(0x40, 0x40_0000, "unexpected-psn"),
        RECEIVE_PSN_AHEAD(0x44, 1, "unexpected-psn"),
        RECEIVE_PSN_BEHIND(0x44, -1, "unexpected-psn"),
        RECEIVE_PSN_FAR_OFF(0x44, 0x40_0000, "unexpected-psn"),
        MTU_LARGER(0x00, 0x100, "mtu-mismatch"),
        MTU_SMALLER(0x00, -0x100, "mtu-mismatch");

        final int offset;
        final int error;
        final String finding;

        Fault(int offset, int error, String finding) {
            this.offset = offset;
            this.error = error;
            this.finding = finding;
        }
    }

    @TempDir
    private Path scratch;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);

    static Stream<Arguments> faults() {
        return Arrays.stream(Fault.values())
                .skip(1)
                .flatMap(fault -> Stream.of(Arguments.of(fault, Fault.NONE), Arguments.of(Fault.NONE, fault)));
    }

    @ParameterizedTest(name = "client {0}, server {1}")
    @MethodSource("faults")
    void thePingFailsAndTheFaultIsNamed(Fault ofClient, Fault ofServer) throws IOException {
        assertThat(ping(ofClient, ofServer, 3072, Integer.MAX_VALUE)).isFalse();
        // A first SEND that is taken for a duplicate leaves only an ACK that counts no message, which is no proof.
        List<String> findings = findings(ofServer == Fault.RECEIVE_PSN_AHEAD ? "warning" : "error");
        assertThat(findings)
                .map(line -> line.split("\"")[7])
                .as(findings.toString())
                .contains(ofClient.finding + ofServer.finding)
                .isSubsetOf(ofClient.finding + ofServer.finding, "fatal-nak", "stalled-transfer");
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 3072, 20_480})
    void aSoundRunHasNoError(int size) throws IOException {
        assertThat(ping(Fault.NONE, Fault.NONE, size, Integer.MAX_VALUE)).isTrue();
        assertThat(findings("error")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20})
    void norHasOneThatLosesAFrame(int lost) throws IOException {
        assertThat(ping(Fault.NONE, Fault.NONE, 3072, lost)).isTrue();
        assertThat(findings("error")).isEmpty();
    }

    private List<String> findings(String severity) {
        return Invocation.run("analyze", "--json", scratch.resolve("run.pcap").toString()).out().stream()
                .filter(line -> line.contains("\"severity\":\"" + severity))
                .toList();
    }

    /** Whether the data came back within a minute. */
    private boolean ping(Fault ofClient, Fault ofServer, int size, int lost) throws IOException {
        try (PcapWriter recording = PcapWriter.create(scratch.resolve("run.pcap"));
                Endpoint server = open(SERVER.host(), ofServer);
                Endpoint client = open(CLIENT, ofClient)) {
            FrameTap tap = new PcapTap(recording, () -> Instant.EPOCH.plusNanos(loop.nanoTime()));
            int[] sent = {0};
            network.intercept(frame -> {
                tap.onFrame(FrameTap.Direction.SENT, frame);
                if (sent[0]++ != lost) {
                    loop.schedule(Duration.ofNanos(50_000), () -> network.deliver(frame));
                }
            });
            server.listen(
                    SERVER,
                    request -> request.accept().thenCompose(accepted -> new Rping.Server(accepted, size).answer()));
            Connection connection = loop.join(client.connect(SERVER));
            byte[] pattern = Rping.pattern(0, size);
            CompletableFuture<byte[]> back = new Rping.Client(connection, size).ping(pattern);
            loop.runFor(Duration.ofMinutes(1));
            return back.handle((bytes, failure) -> Arrays.equals(bytes, pattern))
                    .getNow(false);
        }
    }

    private Endpoint open(InetAddress address, Fault fault) throws IOException {
        ErnicModel model = ErnicModel.create(Generation.V3);
        Ernic device = Ernic.builder(new Corrupting(model.registers(), fault))
                .dma(model.dma())
                .warnings(text -> {})
                .open();
        return RoceEndpoint.builder(model.share(network.attach(address)))
                .device(device)
                .open();
    }

    /** Spoils the first write to one register. */
    private static final class Corrupting implements RegisterWindow {
        private static final int FIELD = 0xFF_FFFF;

        private final RegisterWindow device;
        private Fault pending;

        Corrupting(RegisterWindow device, Fault fault) {
            this.device = device;
            pending = fault;
        }

        @Override
        public int size() {
            return device.size();
        }

        @Override
        public int read(int offset) {
            return device.read(offset);
        }

        @Override
        public void write(int offset, int value) {
            int error = 0;
            if (offset == QUEUE_PAIR_2 + pending.offset) {
                error = pending.error;
                pending = Fault.NONE;
            }
            device.write(offset, (value & ~FIELD) | ((value + error) & FIELD));
        }
    }
}
