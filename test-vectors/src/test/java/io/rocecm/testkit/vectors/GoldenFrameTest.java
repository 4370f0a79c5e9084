package io.rocecm.testkit.vectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.nvme.NvmeRequest;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GoldenFrameTest {
    static List<GoldenFrame> frames() {
        return GoldenFrame.all();
    }

    static Stream<GoldenFrame> withData() {
        return Stream.concat(GoldenFrame.all().stream(), GoldenFrame.data().stream());
    }

    @ParameterizedTest
    @MethodSource("withData")
    void theCodecReadsTheExpectedFields(GoldenFrame golden) {
        Decoded<Frame> decoded = Frame.decodeEthernet(golden.bytes(true, true));
        if (golden.drop().equals(Optional.of("malformed"))) {
            assertThat(decoded).isInstanceOf(Decoded.Failure.class);
            assertThat(Frame.decodeIpWithoutIcrc(golden.bytes(false, false))).isInstanceOf(Decoded.Failure.class);
            return;
        }
        Frame frame = decoded.orElseThrow();
        assertThat(golden.layers()).containsSequence(frame.headers());
        frame.mad().toOptional().ifPresent(mad -> assertThat(golden.layers()).contains(mad.header(), mad.message()));
        assertThat(frame.hasValidIpChecksum()).isTrue();
        assertThat(frame.hasValidIcrc()).isNotEqualTo(golden.drop().equals(Optional.of("bad-icrc")));
        assertThat(Frame.decodeIpWithoutIcrc(golden.bytes(false, false))
                        .orElseThrow()
                        .icrc())
                .isEqualTo(frame.expectedIcrc());
    }

    @ParameterizedTest
    @MethodSource("frames")
    void anEndpointTakesItOrDropsItForTheExpectedReason(GoldenFrame golden) throws IOException {
        SimulatedLoop loop = new SimulatedLoop();
        Transport host = new MemoryNetwork(loop)
                .attach(Exchange.IPV4.client(), Exchange.IPV4.server(), Exchange.IPV6.client(), Exchange.IPV6.server());
        List<Transport.Receiver> receivers = new ArrayList<>();
        List<Object> answers = new ArrayList<>();
        // A memory network carries only whole frames, so the test feeds the endpoint as a transport would.
        Transport spied = (Transport) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Transport.class}, (proxy, method, args) -> {
                    switch (method.getName()) {
                        case "start" -> receivers.add((Transport.Receiver) args[0]);
                        case "send" -> answers.add(args[0]);
                        default -> {
                            return method.invoke(host, args);
                        }
                    }
                    return null;
                });
        Endpoint endpoint = RoceEndpoint.open(spied);
        List<ConnectionRequest> requests = new ArrayList<>();
        endpoint.listen(Exchange.PORT, requests::add);
        endpoint.listen(NvmeRequest.PORT, requests::add);

        Decoded<Frame> decoded = Frame.decodeEthernet(golden.bytes(true, true));
        if (decoded instanceof Decoded.Failure<Frame> failure) {
            receivers.get(0).undecodable(failure.error());
        } else {
            receivers.get(0).received(decoded.orElseThrow());
        }
        loop.runFor(Duration.ofMillis(1));

        Map<String, Long> counted = new HashMap<>(endpoint.counters());
        counted.values().removeIf(count -> count == 0);
        if (golden.drop().isPresent()) {
            assertThat(counted).isEqualTo(Map.of("dropped." + golden.drop().get(), 1L));
            assertThat(answers).isEmpty();
        } else {
            assertThat(counted.keySet())
                    .filteredOn(name -> name.startsWith("received."))
                    .hasSize(1);
        }
        assertThat(requests).hasSize(golden.name().startsWith("req-") ? 1 : 0);
    }

    @Test
    void everyMessageTypeHasAValidFrame() {
        assertThat(GoldenFrame.all().stream()
                        .filter(frame -> frame.drop().isEmpty())
                        .flatMap(frame -> frame.layers().stream())
                        .filter(CmMessage.class::isInstance)
                        .map(message -> ((CmMessage) message).type()))
                .containsAll(EnumSet.complementOf(EnumSet.of(MessageType.UNKNOWN)));
    }

    /** Users have stored these frames. Add lines for new ones, and never change a line. */
    @Test
    void aNameKeepsItsBytes() throws IOException {
        List<String> sums = withData()
                .map(frame -> {
                    // Not CRC-32: the ICRC is one, so frames with a good ICRC would have sums alike.
                    CRC32C sum = new CRC32C();
                    sum.update(frame.bytes(true, true));
                    return String.format("%08x %s", sum.getValue(), frame.name());
                })
                .toList();
        try (InputStream pinned = getClass().getResourceAsStream("/golden-frames.txt")) {
            assertThat(sums)
                    .isEqualTo(new String(pinned.readAllBytes(), StandardCharsets.US_ASCII)
                            .lines()
                            .toList());
        }
    }
}
