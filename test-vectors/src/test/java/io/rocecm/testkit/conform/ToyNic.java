package io.rocecm.testkit.conform;

import io.rocecm.codec.Mac;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A data path with one queue pair, atomics and immediate data, and any {@link Flaw}s. It sits before a {@link FaultBench}'s own
 * stack, and takes its settings from each handshake that passes.
 */
final class ToyNic implements PlantedFault {
    static final int KEY = 0x1234;
    static final int SIZE = 8192;
    static final int QPN = 17;
    static final int TESTER_QPN = 18;
    static final int NEAR_WRAP = 0xFF_FFFD;

    private static final Mac MAC = Mac.of(0x0200_0000_0001L);

    /** What its application does, and whether it has a CM. */
    enum Role {
        ECHO,
        RPING,
        ECHO_WITHOUT_CM
    }

    /** What a REQ and a REP have settled. */
    record Settings(
            int qpn, int psn, int testerQpn, int testerPsn, int mtu, long timeout, int retries, int rnrRetries) {}

    /** The region, and room for what overruns it. */
    final byte[] memory = new byte[2 * SIZE];

    final Role role;
    final FaultBench bench;

    Settings settings;
    ToyRequester requester;
    boolean broken;

    private final Set<Flaw> flaws;
    private ToyResponder responder;
    private CmPacket req;

    ToyNic(Role role, boolean resets, Flaw... flaws) throws IOException {
        this.role = role;
        this.flaws = Set.of(flaws);
        bench = new FaultBench(FaultBench.Application.ACCEPTS, false, tester -> {
            tester.region(0, KEY, SIZE).echo(role != Role.RPING).rping(role == Role.RPING);
            if (role == Role.ECHO_WITHOUT_CM) {
                tester.withoutCm(QPN, NEAR_WRAP, TESTER_QPN, 5, Mtu.MTU_512);
            }
            if (resets) {
                tester.reset(this::reset);
            }
        });
        bench.with(this);
        reset();
    }

    ToyNic(Flaw... flaws) throws IOException {
        this(Role.ECHO, false, flaws);
    }

    boolean has(Flaw flaw) {
        return flaws.contains(flaw);
    }

    private void reset() {
        start(new Settings(QPN, NEAR_WRAP, TESTER_QPN, 5, 512, 100_000, 7, 7));
    }

    private void start(Settings agreed) {
        settings = agreed;
        broken = false;
        requester = new ToyRequester(this);
        responder = new ToyResponder(this);
    }

    @Override
    public void apply(Passage passage) {
        Frame frame = passage.frame();
        Optional<CmPacket> message = CmPacket.of(frame);
        if (message.isEmpty()) {
            receive(frame);
            return;
        }
        if (passage.is(false, MessageType.REQ)) {
            req = message.get();
        } else if (passage.is(true, MessageType.REP)) {
            CmPacket rep = message.get();
            if (rep.get("localQpn") != settings.qpn || req.get("startingPsn") != settings.testerPsn) {
                start(new Settings(
                        (int) rep.get("localQpn"),
                        (int) rep.get("startingPsn"),
                        (int) req.get("localQpn"),
                        (int) req.get("startingPsn"),
                        128 << req.get("pathMtu"),
                        Conversation.nanos(req, "primaryPath.ackTimeout"),
                        (int) req.get("retryCount"),
                        (int) req.get("rnrRetryCount")));
            }
        }
        passage.onwards().accept(frame.withEthernet(MAC, MAC));
    }

    private void receive(Frame frame) {
        boolean foreign = (frame.bth().destinationQp() != settings.qpn && !has(Flaw.IGNORES_QPN))
                || (frame.bth().partitionKey() != 0xFFFF && !has(Flaw.IGNORES_PKEY))
                || (!frame.hasValidIcrc() && !has(Flaw.IGNORES_ICRC))
                || (frame.ip().trafficClass() != 0 && has(Flaw.DROPS_MARKED_PACKETS));
        if (broken || foreign) {
            return;
        }
        if (frame.opcode().equals(Opcode.CNP)) {
            broken = has(Flaw.DIES_OF_CNP);
        } else if (frame.opcode().isResponse()) {
            requester.receive(frame);
        } else {
            responder.receive(frame);
        }
    }

    FrameBuilder packet(Opcode opcode, long psn) {
        return Frame.builder()
                .ethernet(MAC, MAC)
                .addresses(bench.peerAddress, bench.testerAddress)
                .bth(Bth.builder()
                        .opcode(opcode)
                        .destinationQp(settings.testerQpn)
                        .ackRequest(!opcode.isResponse() && opcode.endsMessage())
                        .psn(Psn.wrap(psn))
                        .build());
    }

    void send(FrameBuilder packet) {
        bench.deliver(packet.build());
    }

    static List<byte[]> cut(byte[] bytes, int mtu) {
        return IntStream.range(0, Math.max(1, (bytes.length + mtu - 1) / mtu))
                .mapToObj(i -> Arrays.copyOfRange(bytes, i * mtu, Math.min(bytes.length, (i + 1) * mtu)))
                .toList();
    }
}
