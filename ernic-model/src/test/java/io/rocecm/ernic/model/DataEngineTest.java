package io.rocecm.ernic.model;

import static io.rocecm.ernic.MemoryRegion.Access.LOCAL;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_READ;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_READ_WRITE;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.TransferException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The reliable-connection protocol between two models. */
class DataEngineTest {
    @ParameterizedTest
    @EnumSource
    void cutsMessagesAtTheMtu(Generation generation) throws IOException {
        Pair pair = new Pair(generation, model -> model)
                .with(ErnicOptions.builder().slotBytes(2048))
                .connect();
        MemoryRegion far = pair.theirs.register(2112, REMOTE_READ_WRITE);
        MemoryRegion near = pair.ours.register(2 * 2112, LOCAL);
        near.write(0, Pair.bytes(2112));
        pair.loop.join(pair.ours.send(Pair.bytes(1025)));
        pair.loop.join(pair.ours.write(near, 0, 2112, far.address(), far.key()));
        pair.loop.join(pair.ours.read(near, 2112, 2112, far.address(), far.key()));
        pair.loop.join(pair.ours.send(Pair.bytes(16)));

        assertThat(pair.loop.join(pair.theirs.receive())).startsWith(Pair.bytes(1025));
        assertThat(pair.loop.join(pair.theirs.receive())).startsWith(Pair.bytes(16));
        assertThat(near.read(2112, 2112)).isEqualTo(Pair.bytes(2112));
        int first = pair.clientEnd.queuePair().sendPsn();
        assertThat(pair.packets)
                .map(packet -> Psn.ahead(packet.bth().psn(), first) + " " + packet.opcode() + " "
                        + packet.payloadLength()
                        + packet.aeth().map(aeth -> " msn " + aeth.msn()).orElse(""))
                .containsExactly(
                        "0 RC_SEND_FIRST 1024",
                        "1 RC_SEND_LAST 1",
                        "1 RC_ACKNOWLEDGE 0 msn 1",
                        "2 RC_WRITE_FIRST 1024",
                        "3 RC_WRITE_MIDDLE 1024",
                        "4 RC_WRITE_LAST 64",
                        "4 RC_ACKNOWLEDGE 0 msn 2",
                        "5 RC_READ_REQUEST 0",
                        "5 RC_READ_RESPONSE_FIRST 1024 msn 3",
                        "6 RC_READ_RESPONSE_MIDDLE 1024",
                        "7 RC_READ_RESPONSE_LAST 64 msn 3",
                        "8 RC_SEND_ONLY 16",
                        "8 RC_ACKNOWLEDGE 0 msn 4");
        pair.assertClean();
    }

    static IntStream seeds() {
        return IntStream.range(0, 25);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everythingArrivesOnceAndInOrderAcrossThePsnWrapOnABadWire(int seed) throws IOException {
        Random random = new Random(seed);
        Pair pair = new Pair()
                .with(ErnicOptions.builder().slotBytes(4096).receiveDepth(4))
                .connect();
        pair.startClientAt(0xFF_FFFF - random.nextInt(100));
        pair.dataWire = frame -> {
            int fate = random.nextInt(100);
            for (int copies = fate < 4 ? 0 : fate < 8 ? 2 : 1; copies > 0; copies--) {
                long micros = random.nextInt(100) < 3 ? 10 + random.nextInt(300) : 10;
                pair.loop.schedule(Duration.ofNanos(1000 * micros), () -> pair.network.deliver(frame));
            }
        };
        List<CompletableFuture<?>> operations = new ArrayList<>();
        List<byte[]> messages = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            byte[] message = Pair.bytes(1 + random.nextInt(4096));
            byte[] block = Pair.bytes(64 * (1 + random.nextInt(800)));
            MemoryRegion far = pair.theirs.register(block.length, REMOTE_READ_WRITE);
            MemoryRegion near = pair.ours.register(2 * block.length, LOCAL);
            near.write(0, block);
            operations.add(pair.ours.write(near, 0, block.length, far.address(), far.key()));
            operations.add(pair.ours.read(near, block.length, block.length, far.address(), far.key()));
            operations.add(pair.ours.send(message));
            messages.add(message);
            checks.add(() -> assertThat(near.read(block.length, block.length)).isEqualTo(block));
        }
        messages.forEach(
                message -> assertThat(pair.loop.join(pair.theirs.receive())).startsWith(message));
        operations.forEach(pair.loop::join);
        checks.forEach(Runnable::run);

        CompletableFuture<byte[]> oneTooMany = pair.theirs.receive();
        pair.loop.runFor(Duration.ofSeconds(1));
        assertThat(oneTooMany).isNotDone();
        assertThat(pair.packets).anyMatch(packet -> packet.bth().psn() < 100);
        pair.assertClean();
    }

    @Test
    void aGapDrawsOneNakAndALostResponseARequestForTheTail() throws IOException {
        Pair pair = new Pair().connect();
        MemoryRegion far = pair.theirs.register(4096, REMOTE_READ_WRITE);
        MemoryRegion near = pair.ours.register(4096, LOCAL);
        List<Opcode> toLose = new ArrayList<>(List.of(Opcode.RC_WRITE_MIDDLE, Opcode.RC_READ_RESPONSE_MIDDLE));
        pair.dataWire = frame -> {
            if (!toLose.remove(frame.opcode())) {
                pair.network.deliver(frame);
            }
        };
        pair.loop.join(pair.ours.write(near, 0, 4096, far.address(), far.key()));
        pair.loop.join(pair.ours.read(near, 0, 4096, far.address(), far.key()));

        assertThat(pair.naks()).containsExactly(Aeth.NAK_SEQUENCE_ERROR);
        assertThat(pair.packets)
                .filteredOn(packet -> packet.opcode().equals(Opcode.RC_READ_REQUEST))
                .map(packet -> packet.reth().orElseThrow().length())
                .containsExactly(4096, 3072);
        assertThat(pair.loop.nanoTime()).as("no timeout was needed").isLessThan(100_000_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void underLossAReadTakesAboutAsManyFramesAsAWrite(int seed) throws IOException {
        int size = 8 << 20;
        Pair pair = new Pair().connect();
        Random random = new Random(seed);
        pair.dataWire = frame -> {
            if (random.nextInt(100) != 0) {
                pair.network.deliver(frame);
            }
        };
        MemoryRegion far = pair.theirs.register(size, REMOTE_READ_WRITE);
        MemoryRegion near = pair.ours.register(size, LOCAL);
        near.write(0, Pair.bytes(size));
        pair.loop.join(pair.ours.write(near, 0, size, far.address(), far.key()));
        int ofWrite = pair.packets.size();
        pair.packets.clear();
        near.write(0, new byte[size]);
        pair.loop.join(pair.ours.read(near, 0, size, far.address(), far.key()));

        assertThat(pair.packets.size()).isLessThan(3 * ofWrite);
        assertThat(Arrays.mismatch(near.read(0, size), Pair.bytes(size))).isNegative();
        pair.assertClean();
    }

    @Test
    void aRequestBehindALongReadWaitsForItsLastPacket() throws IOException {
        int size = 100 * 1024;
        Pair pair = new Pair().connect();
        MemoryRegion far = pair.theirs.register(size, REMOTE_READ_WRITE);
        MemoryRegion near = pair.ours.register(size, LOCAL);
        far.write(0, Pair.bytes(size));
        List<Frame> requests = new ArrayList<>();
        pair.dataWire = requests::add;
        CompletableFuture<Void> read = pair.ours.read(near, 0, size, far.address(), far.key());
        pair.loop.runFor(Duration.ofMillis(1));
        Frame request = requests.get(0);
        pair.dataWire = pair.network::deliver;
        pair.network.deliver(request);
        pair.network.deliver(request.toBuilder()
                .bth(request.bth().toBuilder()
                        .opcode(Opcode.RC_WRITE_ONLY)
                        .psn(Psn.wrap(request.bth().psn() + 100L))
                        .build())
                .reth(request.reth().orElseThrow().toBuilder()
                        .virtualAddress(far.address() + size - 64)
                        .length(64)
                        .build())
                .payload(new byte[64])
                .build());
        pair.loop.join(read);

        assertThat(near.read(0, size)).isEqualTo(Pair.bytes(size));
        assertThat(far.read(size - 64, 64)).containsOnly(0);
        assertThat(pair.packets)
                .map(Frame::opcode)
                .hasSize(102)
                .endsWith(Opcode.RC_READ_RESPONSE_LAST, Opcode.RC_ACKNOWLEDGE);
    }

    @Test
    void revokingAKeyStopsAReadThatHasBegun() throws IOException {
        int size = 1 << 20;
        Pair pair = new Pair().connect();
        MemoryRegion far = pair.theirs.register(size, REMOTE_READ);
        MemoryRegion near = pair.ours.register(size, LOCAL);
        CompletableFuture<Void> read = pair.ours.read(near, 0, size, far.address(), far.key());
        pair.loop.runFor(Duration.ofMillis(1));
        far.close();

        assertThat(pair.failure(read).reason()).isEqualTo(TransferException.Reason.FAILED);
        assertThat(pair.naks()).containsExactly(Aeth.NAK_ACCESS_ERROR);
        assertThat(pair.packets).hasSizeBetween(33, 1000);
    }

    @Test
    void silenceUsesUpTheRetries() throws IOException {
        Pair pair = new Pair();
        pair.options = pair.options.toBuilder().retryCount(3).build();
        pair.connect().dataWire = frame -> {};
        assertThat(pair.failure(pair.ours.send(new byte[1]))).hasMessageContaining("queue pair 2 is fatal");
        assertThat(pair.packets).hasSize(4);
        assertThat(pair.loop.join(pair.clientEnd.disconnect()).reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(pair.client.warnings).isEmpty();
    }

    @Test
    void aPeerThatIsNeverReadyUsesUpTheRnrRetries() throws IOException {
        Pair pair = new Pair();
        pair.options = pair.options.toBuilder().rnrRetryCount(2).build();
        pair.with(ErnicOptions.builder().receiveDepth(2)).connect();
        pair.loop.join(pair.ours.send(new byte[1]));
        assertThat(pair.failure(pair.ours.send(new byte[1])).reason()).isEqualTo(TransferException.Reason.FAILED);
        assertThat(pair.naks()).containsExactly(0x30, 0x30, 0x30);
    }

    @ParameterizedTest
    @CsvSource({
        "key, 0x62, is not in the table",
        "entry, 0x62, is not in the table",
        "revoked, 0x62, is not in the table",
        "domain, 0x62, another protection domain",
        "readOnly, 0x62, does not allow REMOTE_WRITE",
        "writeOnly, 0x62, does not allow REMOTE_READ",
        "before, 0x62, does not cover",
        "beyond, 0x62, does not cover",
        "longSend, 0x61, does not fit a receive slot",
        "oddLength, 0x61, multiples of 64",
        "oddAddress, 0x61, multiples of 64"
    })
    void aBadRequestMakesBothEndsFatalAndTouchesNothing(String fault, int syndrome, String why) throws IOException {
        Pair pair = new Pair().connect();
        MemoryRegion near = pair.ours.register(256, LOCAL);
        near.write(0, Pair.bytes(256));
        MemoryRegion far = switch (fault) {
            case "domain" -> pair.server.driver.register(128, REMOTE_WRITE, 2);
            case "readOnly" -> pair.theirs.register(128, REMOTE_READ);
            default -> pair.theirs.register(128, REMOTE_WRITE);
        };
        if (fault.equals("revoked")) {
            far.close();
        }
        CompletableFuture<Void> operation = switch (fault) {
            case "key" -> pair.ours.write(near, 0, 64, far.address(), far.key() + 1);
            case "entry" -> pair.ours.write(near, 0, 64, far.address(), -1);
            case "writeOnly" -> pair.ours.read(near, 0, 64, far.address(), far.key());
            case "before" -> pair.ours.write(near, 0, 128, far.address() - 64, far.key());
            case "beyond" -> pair.ours.write(near, 0, 128, far.address() + 64, far.key());
            case "longSend" -> pair.ours.send(new byte[513]);
            case "oddLength" -> pair.ours.write(near, 0, 100, far.address(), far.key());
            case "oddAddress" -> pair.ours.write(near, 0, 64, far.address() + 4, far.key());
            default -> pair.ours.write(near, 0, 64, far.address(), far.key());
        };

        assertThat(pair.failure(operation)).hasMessageContaining("fatal NAK");
        assertThat(pair.naks()).containsExactly(syndrome);
        assertThat(pair.server.model.fatalErrors()).singleElement().asString().contains(why);
        assertThat(pair.server.model.dma().read(far.address(), 256)).containsOnly(0);
        assertThat(pair.loop.join(pair.clientEnd.ended()).reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);

        pair.loop.runFor(Duration.ofSeconds(10));
        pair.with(ErnicOptions.builder().qpn(2)).connect();
        pair.loop.join(pair.ours.send(new byte[] {9}));
        assertThat(pair.loop.join(pair.theirs.receive())).startsWith(9);
    }

    @ParameterizedTest
    @CsvSource({"0x01, came after", "0x00, but the MTU is 1024", "0x05, does not take"})
    void aPacketThatBreaksTheRulesIsAnInvalidRequest(int opcode, String why) throws IOException {
        Pair pair = new Pair().connect();
        pair.dataWire = frame -> pair.network.deliver(frame.opcode().isResponse() ? frame : as(opcode, frame));
        pair.failure(pair.ours.send(new byte[64]));
        assertThat(pair.naks()).containsExactly(Aeth.NAK_INVALID_REQUEST);
        assertThat(pair.server.model.fatalErrors()).singleElement().asString().contains(why);
    }

    private static Frame as(int opcode, Frame frame) {
        byte[] bytes = frame.toBytesWithoutIcrc();
        bytes[14 + 20 + 8] = (byte) opcode;
        return Frame.decodeEthernetWithoutIcrc(bytes).orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"V1, , true", "V3, , false", "V4, , false", "V3, true, true"})
    void oddLengthsWorkOnlyWhereTheModelAllowsThem(Generation generation, Boolean any, boolean works)
            throws IOException {
        Pair pair = new Pair(generation, model -> any == null ? model : model.anyLength(any)).connect();
        MemoryRegion far = pair.theirs.register(101, REMOTE_READ);
        MemoryRegion near = pair.ours.register(101, LOCAL);
        far.write(0, Pair.bytes(101));
        CompletableFuture<Void> read = pair.ours.read(near, 0, 101, far.address(), far.key());
        pair.loop.await(read);
        assertThat(read.isCompletedExceptionally()).isEqualTo(!works);
        assertThat(near.read(0, 101)).isEqualTo(works ? Pair.bytes(101) : new byte[101]);
    }
}
