package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.RegisterDump;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The codes of the fatal-error queue and the error buffer, as the product guide lists them. */
class FatalCodesTest {
    @ParameterizedTest
    @CsvSource({"1, 64, code 0x15: wrong R_Key", "0, 128, code 0x16: the length in a RETH"})
    void aPeersBadWriteEndsAsTheFaultAndNotAsItsDisconnect(int keyError, int length, String words) throws IOException {
        Pair pair = new Pair().connect();
        MemoryRegion target = pair.theirs.register(64, MemoryRegion.Access.REMOTE_WRITE);
        pair.failure(pair.ours.write(
                pair.ours.register(length, MemoryRegion.Access.LOCAL),
                0,
                length,
                target.address(),
                target.key() ^ keyError));

        Ending ending = pair.loop.join(pair.serverEnd.ended());
        assertThat(ending.reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(ending.text()).contains(words);
    }

    @Test
    void ourOwnDisconnectDoesNotHideAFaultThatNoPollHasSeen() throws IOException {
        Pair pair = new Pair().with(ErnicOptions.builder().qpn(2)).connect();
        pair.server.model.failQueuePair(2, FatalQueue.ACCESS);

        Ending ending = pair.loop.join(pair.serverEnd.disconnect());
        assertThat(ending.reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(ending.text()).contains("code 0x15");
    }

    /** The opcodes are the BTH's: SEND from 0x00, WRITE from 0x06. A packet of 64 bytes fits only a Last or an Only. */
    @ParameterizedTest
    @CsvSource({"0x02, 0x01", "0x00, 0x02", "0x01, 0x03", "0x05, 0x04", "0x08, 0x11", "0x06, 0x12", "0x07, 0x13"})
    void aBadRequestGetsTheGuidesCode(int opcode, String code) throws IOException {
        Pair pair = new Pair().connect();
        pair.dataWire = frame -> pair.network.deliver(frame.opcode().isResponse() ? frame : as(opcode, frame));
        pair.failure(pair.ours.send(new byte[64]));
        assertThat(pair.loop.join(pair.serverEnd.ended()).text()).contains("code " + code);
    }

    @ParameterizedTest
    @CsvSource({"0, 0x16", "1, 0x17"})
    void aWriteThatIsShorterThanItsRethSays(int keyError, String code) throws IOException {
        Pair pair = new Pair().connect();
        MemoryRegion target = pair.theirs.register(128, MemoryRegion.Access.REMOTE_WRITE);
        pair.dataWire = frame -> pair.network.deliver(
                frame.opcode().isResponse()
                        ? frame
                        : frame.toBuilder().payload(new byte[64]).build());
        pair.failure(pair.ours.write(local(pair), 0, 128, target.address(), target.key() ^ keyError));
        assertThat(pair.loop.join(pair.serverEnd.ended()).text()).contains("code " + code);
    }

    @ParameterizedTest
    @CsvSource({"0x11, 0x61, 0x0a", "0x11, 0x63, 0x0a", "0x11, 0x64, 0x19", "0x12, 0x1f, 0x0c", "0x10, 0x1f, 0x1b"})
    void aBadAnswerToASendGetsTheGuidesCode(int opcode, int syndrome, String code) throws IOException {
        Pair pair = new Pair().connect();
        Aeth aeth = Aeth.builder().syndrome(syndrome).build();
        pair.dataWire = frame -> pair.network.deliver(
                frame.opcode().isResponse()
                        ? as(opcode, frame.toBuilder().aeth(aeth).build())
                        : frame);
        assertThat(pair.failure(pair.ours.send(new byte[1]))).hasMessageContaining("code " + code);
    }

    /** READ responses are First 0x0d, Middle 0x0e, Last 0x0f and Only 0x10. The MTU is 1024. */
    @ParameterizedTest
    @CsvSource({
        "128, 0x10, 0x10, 64, 0x1a",
        "128, 0x10, 0x0f, 128, 0x1c",
        "3072, 0x0e, 0x0e, 64, 0x1e",
        "3072, 0x0f, 0x0f, 64, 0x1f"
    })
    void aBadReadResponseGetsTheGuidesCode(int length, int spoilt, int opcode, int bytes, String code)
            throws IOException {
        Pair pair = new Pair().connect();
        MemoryRegion source = pair.theirs.register(length, MemoryRegion.Access.REMOTE_READ);
        pair.dataWire = frame -> pair.network.deliver(
                frame.opcode().code() == spoilt
                        ? as(opcode, frame.toBuilder().payload(new byte[bytes]).build())
                        : frame);
        assertThat(pair.failure(pair.ours.read(local(pair), 0, length, source.address(), source.key())))
                .hasMessageContaining("code " + code);
    }

    @ParameterizedTest
    @CsvSource({"255, false", "256, true"})
    void moreReadsThanAnyCmCanAgreeAreFatal(int reads, boolean fatal) throws IOException {
        int packets = 40;
        Pair pair = new Pair().connect();
        MemoryRegion source = pair.theirs.register(packets * 1024, MemoryRegion.Access.REMOTE_READ);
        pair.dataWire = frame -> {};
        assertThat(pair.ours.read(local(pair), 0, source.size(), source.address(), source.key()))
                .isNotDone();
        pair.loop.runFor(Duration.ofMillis(1));
        Frame first = pair.packets.get(0);
        for (int read = 0; read < reads; read++) {
            int psn = Psn.wrap(first.bth().psn() + (long) read * packets);
            pair.network.deliver(first.toBuilder()
                    .bth(first.bth().toBuilder().psn(psn).build())
                    .build());
        }
        pair.loop.runFor(Duration.ofMillis(1));
        assertThat(pair.server.model.fatalErrors()).hasSize(fatal ? 1 : 0);
        assertThat(pair.loop.join(pair.serverEnd.disconnect()).text().contains("code 0x10"))
                .isEqualTo(fatal);
    }

    private static MemoryRegion local(Pair pair) {
        return pair.ours.register(64 << 10, MemoryRegion.Access.LOCAL);
    }

    /** With just the headers that this opcode calls for. */
    private static Frame as(int code, Frame frame) {
        Opcode opcode = Opcode.of(code);
        FrameBuilder changed =
                frame.toBuilder().bth(frame.bth().toBuilder().opcode(opcode).build());
        opcode.headers().stream()
                .filter(header -> !frame.opcode().carries(header))
                .forEach(header -> changed.extension(header, new byte[header.size()]));
        return changed.build();
    }

    @Test
    void theGuidesCodesAllHaveWords() {
        assertThat(IntStream.range(0, 0x100)
                        .filter(code -> FatalQueue.describe(code).contains(": ")))
                .containsExactly(
                        1, 2, 3, 4, 5, 6, 9, 0xA, 0xC, 0xD, 0x10, 0x11, 0x12, 0x13, 0x15, 0x16, 0x17, 0x19, 0x1A, 0x1B,
                        0x1C, 0x1E, 0x1F);
    }

    @Test
    void theErrorBufferSaysWhyAPacketWasDropped() throws IOException {
        Pair pair = new Pair().connect();
        pair.loop.join(pair.ours.send(new byte[1]));
        Frame good = pair.packets.get(0);
        pair.network.deliver(good.toBuilder().icrc(1).build());
        pair.network.deliver(good.toBuilder()
                .bth(good.bth().toBuilder().destinationQp(99).build())
                .build());
        pair.loop.runFor(Duration.ofMillis(1));

        ErnicModel model = pair.server.model;
        assertThat(RegisterDump.reader(Generation.V3)
                        .dma(model.dma())
                        .read(model.registers())
                        .findings())
                .filteredOn(finding -> finding.code().equals("bad-packets"))
                .singleElement()
                .satisfies(finding -> assertThat(finding.message())
                        .containsSubsequence(
                                "ERRBUFWPTR is 2", "0x00004000: a QPN out of range", "0x40000000: a bad ICRC"));
        assertThat(model.dma()
                        .read(
                                new Registers(model.registers(), new RegisterMap(Generation.V3), null)
                                                .readAddress(Register.ERRBUFBA)
                                        + 4,
                                54))
                .isEqualTo(Arrays.copyOf(good.toBytes(), 54));
    }
}
