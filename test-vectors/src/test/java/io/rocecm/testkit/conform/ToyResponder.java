package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.Psn;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The half of a {@link ToyNic} that answers. */
final class ToyResponder {
    private static final int RECEIVE_BUFFERS = 4;

    private final ToyNic nic;
    private final int mtu;
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();
    private int due;
    private int msn;
    private boolean nakSent;
    private boolean inMessage;
    private Reth target;
    private long original;
    private long lastRead = -1;

    ToyResponder(ToyNic nic) {
        this.nic = nic;
        mtu = nic.settings.mtu();
        due = nic.settings.psn();
    }

    void receive(Frame frame) {
        int psn = frame.bth().psn();
        boolean plain = nic.has(Flaw.COMPARES_WITHOUT_WRAP) || nic.has(Flaw.DUE_PSN_DOES_NOT_WRAP);
        int ahead = plain ? psn - due : Psn.ahead(psn, due);
        if (ahead > 0) {
            onGap(frame);
        } else if (ahead < 0 && !nic.has(Flaw.IGNORES_DUPLICATES)) {
            onDuplicate(frame);
        } else if (ahead == 0) {
            nakSent &= nic.has(Flaw.NAKS_ONLY_ONCE);
            onDue(frame);
        }
    }

    private void onGap(Frame frame) {
        if (nic.has(Flaw.WRITES_AFTER_GAP)) {
            carryOut(frame);
        }
        inMessage &= !nic.has(Flaw.GAP_ENDS_MESSAGE);
        if (!nakSent || nic.has(Flaw.NAKS_EACH_PACKET)) {
            nakSent = true;
            answer(nic.has(Flaw.NAK_NAMES_WHAT_CAME) ? frame.bth().psn() : due, Aeth.NAK_SEQUENCE_ERROR);
        }
    }

    private void onDuplicate(Frame frame) {
        if (nic.has(Flaw.REPEATS_DUPLICATES)) {
            carryOut(frame);
        }
        if (nic.has(Flaw.DUPLICATE_RESTARTS_MESSAGE) && frame.opcode().startsMessage()) {
            message.reset();
        }
        msn += nic.has(Flaw.COUNTS_DUPLICATES) ? 1 : 0;
        if (is(frame, DataType.READ)) {
            respond(
                    frame,
                    nic.has(Flaw.TAIL_FROM_START) ? 0 : address(frame.reth().orElseThrow()));
        } else {
            confirm(frame, due - 1);
        }
    }

    private void onDue(Frame frame) {
        int psn = frame.bth().psn();
        int refusal = refusal(frame);
        if (refusal != 0) {
            if (nic.has(Flaw.WRITES_BEFORE_CHECKING)) {
                carryOut(frame);
            }
            answer(psn, refusal);
            nic.broken = true;
            return;
        }
        if (is(frame, DataType.SEND) && !inMessage && nic.requester.unanswered() >= RECEIVE_BUFFERS) {
            due += nic.has(Flaw.RNR_TAKES_A_PSN) ? 2 : 0;
            answer(psn, Aeth.RNR_NAK);
            return;
        }
        inMessage = !frame.opcode().endsMessage();
        msn += !inMessage || nic.has(Flaw.COUNTS_PACKETS) ? 1 : 0;
        int taken = 1;
        if (is(frame, DataType.READ)) {
            Reth source = frame.reth().orElseThrow();
            int packets = respond(frame, address(source));
            boolean none = source.length() == 0 && nic.has(Flaw.EMPTY_READ_TAKES_NO_PSN);
            taken = none ? -1 : nic.has(Flaw.READ_TAKES_ONE_PSN) ? 1 : packets;
        } else {
            if (frame.bth().ackRequest() || inMessage || !nic.has(Flaw.LOSES_UNASKED)) {
                carryOut(frame);
            }
            confirm(frame, psn);
        }
        due = nic.has(Flaw.DUE_PSN_DOES_NOT_WRAP) ? Math.min(due + taken, Psn.COUNT - 1) : Psn.plus(due, taken);
    }

    private int refusal(Frame frame) {
        Opcode opcode = frame.opcode();
        int length = frame.payloadLength();
        Reth reth = frame.reth().orElse(null);
        if (reth != null && (reth.length() > 0 || nic.has(Flaw.EMPTY_NEEDS_KEY))) {
            int size = ToyNic.SIZE - (nic.has(Flaw.REGION_A_BYTE_SHORT) ? 1 : 0);
            if ((reth.remoteKey() != ToyNic.KEY && !nic.has(Flaw.IGNORES_KEY))
                    || (reth.virtualAddress() + reth.length() > size && !nic.has(Flaw.IGNORES_RANGE))) {
                return Aeth.NAK_ACCESS_ERROR;
            }
        }
        boolean invalid = (opcode.startsMessage() == inMessage && !nic.has(Flaw.IGNORES_ORDER))
                || ((opcode.endsMessage() ? length > mtu : length != mtu) && !nic.has(Flaw.IGNORES_MTU))
                || (opcode.endsMessage() && length == mtu && nic.has(Flaw.REFUSES_FULL_LAST))
                || (is(frame, DataType.SEND) && length == 0 && nic.has(Flaw.REFUSES_EMPTY_SEND))
                || (opcode.equals(Opcode.RC_WRITE_ONLY)
                        && reth.length() != length
                        && !nic.has(Flaw.IGNORES_RETH_LENGTH));
        return invalid ? Aeth.NAK_INVALID_REQUEST : 0;
    }

    private void carryOut(Frame frame) {
        frame.extension(ExtensionHeader.ATOMIC_ETH).ifPresent(header -> atomic(frame, ByteBuffer.wrap(header)));
        if (!is(frame, DataType.SEND) && !is(frame, DataType.WRITE)) {
            return;
        }
        if (frame.opcode().startsMessage() || nic.has(Flaw.RESTARTS_EACH_PACKET)) {
            message.reset();
        }
        target = frame.reth().orElse(target);
        if (nic.has(Flaw.IMMEDIATE_AS_PAYLOAD)) {
            frame.extension(ExtensionHeader.IMMEDIATE).ifPresent(message::writeBytes);
        }
        message.writeBytes(frame.payload());
        message.writeBytes(new byte[nic.has(Flaw.KEEPS_PADDING) ? frame.bth().padCount() : 0]);
        if (is(frame, DataType.WRITE) && target != null && !nic.has(Flaw.LOSES_WRITES)) {
            System.arraycopy(message.toByteArray(), 0, nic.memory, address(target), message.size());
        } else if (is(frame, DataType.SEND) && frame.opcode().endsMessage()) {
            nic.requester.onMessage(message.toByteArray());
        }
    }

    private void atomic(Frame frame, ByteBuffer header) {
        ByteBuffer memory = ByteBuffer.wrap(nic.memory);
        int at = (int) header.getLong(0);
        original = memory.getLong(at);
        if (is(frame, DataType.FETCH_ADD)) {
            memory.putLong(at, original + header.getLong(12));
        } else if (original == header.getLong(20) || nic.has(Flaw.ALWAYS_SWAPS)) {
            memory.putLong(at, header.getLong(12));
        }
        original = nic.has(Flaw.ATOMICS_RETURN_NEW_VALUE) ? memory.getLong(at) : original;
    }

    private void confirm(Frame frame, int psn) {
        if (frame.opcode().carries(ExtensionHeader.ATOMIC_ETH)) {
            nic.send(nic.packet(Opcode.RC_ATOMIC_ACKNOWLEDGE, frame.bth().psn())
                    .aeth(aeth(Aeth.ACK))
                    .extension(
                            ExtensionHeader.ATOMIC_ACK_ETH,
                            ByteBuffer.allocate(Long.BYTES).putLong(original).array()));
        } else if (frame.bth().ackRequest()
                && !nic.has(Flaw.NO_ACKS)
                && !(inMessage && nic.has(Flaw.ACKS_ONLY_AT_END))) {
            answer(psn, Aeth.ACK);
        }
    }

    /** Returns the number of packets. */
    private int respond(Frame request, int address) {
        int length = request.reth().orElseThrow().length();
        length += nic.has(Flaw.READS_WHOLE_WORDS) ? -length & 3 : 0;
        List<byte[]> pieces =
                new ArrayList<>(ToyNic.cut(Arrays.copyOfRange(nic.memory, address, address + length), mtu));
        if (length == mtu && nic.has(Flaw.ADDS_EMPTY_RESPONSE)) {
            pieces.add(new byte[0]);
        }
        boolean busy = lastRead == nic.bench.loop.nanoTime() && nic.has(Flaw.ONE_READ_AT_A_TIME);
        lastRead = nic.bench.loop.nanoTime();
        for (int i = 0; i < pieces.size() && !busy && !nic.has(Flaw.NO_RESPONSES); i++) {
            Opcode opcode = DataType.RESPONSE.opcode(i, pieces.size());
            FrameBuilder packet =
                    nic.packet(opcode, request.bth().psn() + (long) i).payload(pieces.get(i));
            nic.send(opcode.carries(ExtensionHeader.AETH) ? packet.aeth(aeth(Aeth.ACK)) : packet);
        }
        return pieces.size();
    }

    private int address(Reth reth) {
        return nic.has(Flaw.IGNORES_ADDRESS) ? 0 : (int) reth.virtualAddress();
    }

    private void answer(int psn, int syndrome) {
        nic.send(nic.packet(Opcode.RC_ACKNOWLEDGE, psn).aeth(aeth(syndrome)));
    }

    private Aeth aeth(int syndrome) {
        return Aeth.builder().syndrome(syndrome).msn(msn).build();
    }

    private static boolean is(Frame frame, DataType type) {
        return new TransportPacket(frame).is(type);
    }
}
