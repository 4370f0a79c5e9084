package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.Scene.aeth;
import static io.rocecm.capture.analysis.Scene.data;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlowsWithoutHandshakeTest {
    private final Scene scene = new Scene();

    private void send(int flow, int psn) {
        scene.add(data(true, 100 + flow, Opcode.RC_SEND_ONLY, psn, 16));
    }

    private void ack(int flow, int psn) {
        scene.add(data(false, 900 - flow, Opcode.RC_ACKNOWLEDGE, psn, 0).aeth(aeth(Aeth.ACK, 1)));
    }

    /** Some libraries start every queue pair at PSN 0. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 100_000})
    void onlyTheStalledOneOfManyIsBlamed(int psnsApart) {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            FlowsWithoutHandshakeTest run = new FlowsWithoutHandshakeTest();
            int flows = 24;
            int[] sent = new int[flows];
            int[] answered = new int[flows];
            run.send(flows, 0xFFFFFE);
            for (int step = 0; step < 600; step++) {
                int flow = random.nextInt(flows);
                int first = 0xFFFFFE + flow * psnsApart;
                if (sent[flow] > answered[flow] && random.nextBoolean()) {
                    run.ack(flow, first + answered[flow]++);
                } else {
                    run.send(flow, first + sent[flow]++);
                }
            }
            for (int i = 0; i < 7; i++) {
                run.send(flows, 0xFFFFFE);
            }

            assertThat(run.scene.problems())
                    .as("seed %d: %s", seed, run.scene.analysis().findings())
                    .containsExactly("error stalled-transfer");
            assertThat(run.scene.only(FindingCode.STALLED_TRANSFER).message()).contains("QP 124", "never acknowledged");
            assertThat(run.scene.flows).hasSize(flows + 1);
        }
    }

    @ParameterizedTest
    @CsvSource({"0,0", "0.02,0", "0,0.05", "0.02,0.02", "0.1,0"})
    void aCaptureThatStartsAnywhereRaisesNothing(double loss, double missed) {
        for (int seed = 0; seed < 150; seed++) {
            List<byte[]> frames = new LossyTransfer(new Random(seed), loss, missed).run().frames;
            Scene late = new Scene();
            frames.subList(3 + seed % 20, frames.size() - 2).forEach(late::add);

            assertThat(late.problems())
                    .as("seed %d: %s", seed, late.analysis().findings())
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5_000_000})
    void aSecondRunOnTheSameQueuePairIsANewFlow(int secondPsn) {
        for (int first : new int[] {0, secondPsn}) {
            for (int i = 0; i < 200; i++) {
                send(0, first + i);
                ack(0, first + i);
            }
            scene.after(Duration.ofSeconds(5));
        }

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.flows).extracting(FlowReport::resentPackets).containsExactly(0L, 0L);
    }

    @Test
    void aPacketThatWasOvertakenIsNotResent() {
        IntStream.of(0, 2, 1, 3).forEach(psn -> send(0, psn));
        ack(0, 3);

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.flows.get(0).resentPackets()).isZero();
        assertThat(scene.flows.get(0).bytes()).isEqualTo(64);
    }

    @Test
    void theFirstPacketMayBeOvertakenToo() {
        IntStream.of(2, 0, 1, 3).forEach(psn -> send(0, psn));
        ack(0, 3);

        assertThat(scene.analysis().findings()).extracting(Finding::code).doesNotContain(FindingCode.PACKET_LOSS);
        assertThat(scene.flows.get(0).resentPackets()).isZero();
        assertThat(scene.flows.get(0).bytes()).isEqualTo(64);
    }

    /** Hardware often leaves the IP identification at 0, so that a resent packet has the very same bytes. */
    @Test
    void fastResendsOfTheSameBytesAreNoCopies() {
        scene.every(Duration.ofNanos(1200));
        for (int first = 0; first < 400; first += 100) {
            IntStream.range(first, first + 100).forEach(psn -> send(0, psn));
            IntStream.range(first + 92, first + 100).forEach(psn -> send(0, psn));
        }

        assertThat(scene.analysis().findings()).extracting(Finding::code).doesNotContain(FindingCode.DUPLICATE_FRAMES);
        assertThat(scene.flows.get(0).resentPackets()).isEqualTo(32);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 100, 400, 600})
    void aStallWithAFastTimer(int micros) {
        scene.every(Duration.ofNanos(1000L * micros));
        IntStream.range(0, 8).forEach(round -> send(0, 7));

        assertThat(scene.problems()).containsExactly("error stalled-transfer");
    }

    @Test
    void aMirrorWhoseCopiesLagResendsNothing() {
        scene.every(Duration.ofNanos(100));
        for (int psn = 200; psn < 3000; psn++) {
            send(0, psn);
            send(0, psn - 200);
        }

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.only(FindingCode.DUPLICATE_FRAMES).count()).isEqualTo(2600);
        assertThat(scene.flows.get(0).resentPackets()).isZero();
    }

    @Test
    void aResponseToAnUnseenReadWithTheSamePsnBlamesNobody() {
        read(0, 10, 200);
        respond(1, 10, 100);
        read(1, 11, 100);
        respond(0, 10, 200);
        respond(1, 11, 100);

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.flows).extracting(FlowReport::resentPackets).containsExactly(0L, 0L);
    }

    @Test
    void aShortResponseIsAFaultWhereNoOtherFlowIsAlike() {
        read(0, 10, 200);
        respond(0, 10, 100);
        read(1, 500_000, 100);
        respond(1, 499_999, 100);

        scene.hasOnlyError(FindingCode.BAD_SEQUENCE, 2, "100 bytes", "asked for 200");
    }

    private void read(int flow, int psn, int length) {
        scene.add(data(true, 100 + flow, Opcode.RC_READ_REQUEST, psn, 0)
                .reth(Reth.builder().length(length).build()));
    }

    private void respond(int flow, int psn, int length) {
        scene.add(data(false, 900 - flow, Opcode.RC_READ_RESPONSE_ONLY, psn, length)
                .aeth(aeth(Aeth.ACK, 1)));
    }

    @Test
    void aWriteShorterThanItsReth() {
        scene.add(data(true, Opcode.RC_WRITE_FIRST, 1, 1024)
                        .reth(Reth.builder().length(4096).build()))
                .add(data(true, Opcode.RC_WRITE_LAST, 2, 1024))
                .hasOnlyError(FindingCode.BAD_SEQUENCE, 2, "2048", "4096");
    }

    @ParameterizedTest
    @CsvSource({"0x1c,20,0", "0x1d,16,8"})
    void flushAndAtomicWriteAreRequests(String code, int headerBytes, int payload) {
        Opcode opcode = Opcode.of(Integer.decode(code));
        byte[] frame =
                data(true, Opcode.of(0x1F), 2, headerBytes + payload).build().toBytes();
        frame[42] = (byte) opcode.code();
        Icrc.VALUE.write(frame, frame.length - 4, Integer.toUnsignedLong(Icrc.compute(frame, 14, frame.length - 18)));
        scene.send(1)
                .add(frame)
                .add(data(false, Opcode.RC_READ_RESPONSE_ONLY, 2, 0).aeth(aeth(Aeth.ACK, 2)))
                .send(3)
                .ack(3);

        assertThat(scene.analysis().findings())
                .extracting(Finding::code)
                .containsOnly(FindingCode.MISSING_HANDSHAKE, FindingCode.NO_CONNECTIONS);
        assertThat(scene.flows.get(0).bytes()).isEqualTo(32 + payload);
    }
}
