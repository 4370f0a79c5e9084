package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.Psn;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The half of a {@link ToyNic} that asks, and its application. Unlike Linux it always goes back to a message's start. */
final class ToyRequester {
    /** A scenario may offer any length, or no buffer at all. */
    private static final int LONGEST_PING = 65_536;

    /** A request, and its first PSN before wrapping. */
    private record Work(DataType type, long psn, List<byte[]> pieces, Reth reth) {
        long last() {
            return psn + pieces.size() - 1;
        }
    }

    private final ToyNic nic;
    private final ToyNic.Settings settings;
    private final Deque<Work> outstanding = new ArrayDeque<>();
    private final List<byte[]> responses = new ArrayList<>();
    private long next;
    private long settled = -1;
    private int retries;
    private int timers;
    private byte[] ping;

    ToyRequester(ToyNic nic) {
        this.nic = nic;
        settings = nic.settings;
        next = nic.has(Flaw.STARTS_AT_OWN_PSN) ? settings.psn() : settings.testerPsn();
    }

    int unanswered() {
        return outstanding.size();
    }

    void onMessage(byte[] message) {
        if (nic.role != ToyNic.Role.RPING) {
            post(DataType.SEND, message, null);
            return;
        }
        Reth offer = Reth.decode(message, 0).toOptional().orElse(null);
        if (offer == null || Integer.toUnsignedLong(offer.length()) > LONGEST_PING) {
            return;
        }
        if (ping == null) {
            post(DataType.READ, new byte[offer.length()], offer);
        } else {
            post(
                    DataType.WRITE,
                    ping,
                    nic.has(Flaw.RETH_HAS_PACKET_LENGTH)
                            ? offer.toBuilder().length(settings.mtu()).build()
                            : offer);
        }
    }

    private void post(DataType type, byte[] bytes, Reth reth) {
        Work work = new Work(type, next, ToyNic.cut(bytes, nic.has(Flaw.FIXED_MTU) ? 1024 : settings.mtu()), reth);
        next += type == DataType.READ && nic.has(Flaw.OWN_READ_TAKES_ONE_PSN) ? 1 : work.pieces.size();
        transmit(work, 0);
        if (work.last() > settled) {
            outstanding.add(work);
            startTimer();
        }
    }

    private void transmit(Work work, int from) {
        for (int i = from; i < (work.type == DataType.READ ? 1 : work.pieces.size()); i++) {
            Opcode opcode = work.type.opcode(i - from, work.pieces.size() - from);
            FrameBuilder packet =
                    nic.packet(opcode, work.psn + i).payload(work.type.isCut() ? work.pieces.get(i) : new byte[0]);
            nic.send(opcode.carries(ExtensionHeader.RETH) ? packet.reth(work.reth) : packet);
        }
    }

    void receive(Frame frame) {
        long psn = nic.has(Flaw.ACKS_DO_NOT_WRAP)
                ? frame.bth().psn()
                : next + Psn.ahead(frame.bth().psn(), next);
        if (outstanding.isEmpty()) {
            settled = nic.has(Flaw.REMEMBERS_FUTURE_ACK) ? psn : settled;
            return;
        }
        Aeth aeth = frame.aeth().orElse(null);
        switch (DataType.of(frame).orElseThrow()) {
            case RESPONSE -> onResponse(psn, frame);
            case ACK -> {
                retries = 0;
                outstanding.removeIf(work -> nic.has(Flaw.ANY_ACK_SETTLES)
                        || (nic.has(Flaw.NEEDS_EACH_ACK) ? work.last() == psn : work.last() <= psn));
            }
            case RNR ->
                after(
                        nic.has(Flaw.NO_RNR_WAIT) ? 0 : Aeth.rnrDelayNanos(aeth.detail()),
                        () -> retry(settings.rnrRetries(), 0));
            default -> {
                if (aeth.syndrome() != Aeth.NAK_SEQUENCE_ERROR) {
                    nic.broken = !nic.has(Flaw.IGNORES_FATAL_NAK);
                } else if (!nic.has(Flaw.IGNORES_NAKS)) {
                    retry(
                            settings.retries(),
                            nic.has(Flaw.RESENDS_AS_FIRST) ? (int) (psn - outstanding.element().psn) : 0);
                }
            }
        }
    }

    private void onResponse(long psn, Frame frame) {
        if (psn != outstanding.element().psn + responses.size() && !nic.has(Flaw.IGNORES_RESPONSE_GAP)) {
            retry(settings.retries(), 0);
            return;
        }
        responses.add(frame.payload());
        if (frame.opcode().endsMessage()) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            responses.forEach(all::writeBytes);
            ping = all.toByteArray();
            outstanding.remove();
            post(DataType.SEND, new byte[Reth.SIZE], null);
        }
    }

    private void retry(int allowed, int from) {
        if (outstanding.isEmpty()) {
            return;
        }
        nic.broken = retries++ >= (nic.has(Flaw.ONE_RETRY) ? 1 : allowed) && !nic.has(Flaw.RETRIES_FOR_EVER);
        if (!nic.broken) {
            responses.clear();
            outstanding.forEach(work -> transmit(work, from));
            startTimer();
        }
    }

    private void startTimer() {
        if (!nic.has(Flaw.NO_TIMER)) {
            after(settings.timeout() * (nic.has(Flaw.LATE_TIMER) ? 100 : 1), () -> retry(settings.retries(), 0));
        }
    }

    /** Takes the place of the timer that was running. */
    private void after(long nanos, Runnable task) {
        int timer = ++timers;
        nic.bench.loop.schedule(Duration.ofNanos(nanos), () -> {
            if (timer == timers && nic.requester == this && !nic.broken) {
                task.run();
            }
        });
    }
}
