package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.Scene.CLIENT_SENDS;
import static io.rocecm.capture.analysis.Scene.aeth;
import static io.rocecm.capture.analysis.Scene.data;
import static io.rocecm.capture.analysis.Scene.rep;
import static io.rocecm.capture.analysis.Scene.req;
import static io.rocecm.capture.analysis.Scene.rtu;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataAnalysisTest {
    private static final int START = CLIENT_SENDS;

    private final Scene scene = new Scene().connect(1);

    @Test
    void requestsToTheWrongQueuePair() {
        scene.add(data(true, 41, Opcode.RC_SEND_ONLY, START, 16))
                .hasOnlyError(FindingCode.WRONG_QPN, 4, "QPN 41 where the agreed 40");
    }

    @Test
    void answersToTheWrongQueuePair() {
        for (int i = 0; i < 8; i++) {
            scene.send(START)
                    .add(data(false, 16, Opcode.RC_ACKNOWLEDGE, START, 0).aeth(aeth(Aeth.ACK, 1)));
        }
        scene.hasOnlyError(FindingCode.WRONG_QPN, 5, "server", "QPN 16 where the agreed 17");
    }

    @Test
    void theWrongQueuePairMayBelongToAnotherConnection() {
        scene.client(req(2).localQpn(18).build())
                .server(rep(2).localQpn(41).startingPsn(900_000).build())
                .client(rtu(2));
        scene.add(data(true, 41, Opcode.RC_SEND_ONLY, START, 16))
                .hasOnlyError(FindingCode.WRONG_QPN, 7, "QPN 41 where the agreed 40");
    }

    @Test
    void anotherWorkingConnectionMayHaveTheSamePsns() {
        scene.add(data(true, 41, Opcode.RC_SEND_ONLY, START, 16))
                .add(data(false, 18, Opcode.RC_ACKNOWLEDGE, START, 0).aeth(aeth(Aeth.ACK, 1)));
        assertThat(scene.problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1, 5, 4096, 1 << 20, 1 << 23})
    void aWrongSendPsn(int by) {
        for (int i = 0; i < 3; i++) {
            scene.send(START + by);
            if (i == 0 && by > 0) {
                scene.answer(Aeth.NAK_SEQUENCE_ERROR, START);
            }
        }
        scene.hasOnlyError(FindingCode.UNEXPECTED_PSN, 4, "client", "PSN " + (START + by), "5000 is due");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, -4096, 2, 4096, 1 << 20})
    void aWrongReceivePsn(int by) {
        scene.send(START)
                .add(data(false, Opcode.RC_ACKNOWLEDGE, by < 0 ? START + by : START + by - 1, 0)
                        .aeth(aeth(by < 0 ? Aeth.NAK_SEQUENCE_ERROR : Aeth.ACK, 0)));
        scene.hasOnlyError(
                FindingCode.UNEXPECTED_PSN, 5, "server", "expected PSN " + (START + by) + " where 5000 is due");
    }

    @Test
    void aReceivePsnOneTooHighShowsOnlyInTheMessageCount() {
        scene.send(START).add(data(false, Opcode.RC_ACKNOWLEDGE, START, 0).aeth(aeth(Aeth.ACK, 0)));
        assertThat(scene.problems()).containsExactly("warning unexpected-psn");
    }

    @ParameterizedTest
    @ValueSource(ints = {512, 2048})
    void aWrongMtu(int mtu) {
        scene.add(data(true, Opcode.RC_SEND_FIRST, START, mtu))
                .hasOnlyError(FindingCode.MTU_MISMATCH, 4, "MTU of 1024", "MTU of " + mtu);
    }

    @Test
    void aWrongMtuShowsInThePsnsOfARead() {
        scene.read(START, 0, 3072)
                .respond(START, 3)
                .send(START + 6)
                .answer(Aeth.NAK_SEQUENCE_ERROR, START + 3)
                .disconnect(1);
        scene.hasOnlyError(FindingCode.UNEXPECTED_PSN, 8, "5003 is due", "MTU of 512");
    }

    @Test
    void aPsnUsedForTwoRequests() {
        scene.send(START)
                .ack(START)
                .add(data(true, Opcode.RC_SEND_ONLY, START, 64))
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 6, "5001 is due");
    }

    @Test
    void tooManyReads() {
        scene.read(START, 0, 1024)
                .read(START + 1, 0, 1024)
                .read(START + 2, 0, 1024)
                .answer(Aeth.NAK_INVALID_REQUEST, START + 2);
        assertThat(scene.problems()).containsExactly("error read-depth-exceeded", "error fatal-nak");
    }

    @Test
    void tooManyReadsThatThePeerAnswers() {
        scene.read(START, 0, 1024)
                .read(START + 1, 0, 1024)
                .read(START + 2, 0, 1024)
                .respond(START, 1);
        assertThat(scene.problems()).containsExactly("warning read-depth-exceeded");
    }

    @Test
    void naksAndCongestionAreExplained() {
        scene.send(START)
                .answer(Aeth.RNR_NAK + 14, START)
                .send(START)
                .add(data(false, Opcode.CNP, 0, 16))
                .add(data(false, Opcode.CNP, 0, 16))
                .answer(Aeth.NAK_ACCESS_ERROR, START);
        assertThat(scene.problems()).containsExactly("error fatal-nak", "warning receiver-not-ready");
        assertThat(scene.only(FindingCode.RECEIVER_NOT_READY).message()).contains("1.28 ms");
        assertThat(scene.only(FindingCode.FATAL_NAK).message()).contains("R_Key");
        assertThat(scene.only(FindingCode.CONGESTION).count()).isEqualTo(2);
    }

    @Test
    void largePacketsThatNeverArrive() {
        for (int i = 0; i < 8; i++) {
            scene.add(data(true, Opcode.RC_SEND_FIRST, START, 1024))
                    .add(data(true, Opcode.RC_SEND_LAST, START + 1, 1024));
        }
        scene.hasOnlyError(FindingCode.STALLED_TRANSFER, 6, "7 times", "MTU");
    }

    /** Go-back-N across the wrap, with loss on both sides of the tap, and a tap that misses frames too. */
    @ParameterizedTest
    @CsvSource({"0.02,0", "0,0.05", "0.02,0.02", "0.1,0"})
    void lossAndMissedFramesAreNoFault(double loss, double missed) {
        for (int seed = 0; seed < 150; seed++) {
            Scene run = new LossyTransfer(new Random(seed), loss, missed).run();
            assertThat(run.problems())
                    .as("seed %d: %s", seed, run.analysis().findings())
                    .isEmpty();
        }
    }
}
