package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import org.jspecify.annotations.Nullable;

/** Checks that a flow's new requests form whole messages, and that each WRITE is as long as its RETH says. */
final class MessageOrder {
    private enum Inside {
        /** At the start of the capture, and after a gap or a fault. */
        UNKNOWN,
        NOTHING,
        SEND,
        WRITE
    }

    private Inside inside = Inside.UNKNOWN;
    private long announced = Offer.UNKNOWN;
    private long sent;

    /** A clause that says what the packet's sender does wrong, or null. */
    @Nullable
    String accept(Packet packet, boolean followsTheLast) {
        Opcode opcode = packet.opcode();
        Inside before = followsTheLast ? inside : Inside.UNKNOWN;
        Inside kind = kindOf(opcode);
        inside = opcode.endsMessage() ? Inside.NOTHING : kind;
        if (before != Inside.UNKNOWN && before != (opcode.startsMessage() ? Inside.NOTHING : kind)) {
            inside = Inside.UNKNOWN;
            return "sends " + opcode + " with PSN " + packet.psn()
                    + (before == Inside.NOTHING ? " outside any message" : " inside a " + before);
        }
        if (opcode.startsMessage() || before == Inside.UNKNOWN) {
            announced = kind == Inside.WRITE && packet.has(Layer.RETH)
                    ? packet.get(Layer.RETH, Reth.LENGTH)
                    : Offer.UNKNOWN;
            sent = 0;
        }
        sent += packet.payloadLength();
        if (announced == Offer.UNKNOWN || (opcode.endsMessage() ? sent == announced : sent < announced)) {
            return null;
        }
        inside = Inside.UNKNOWN;
        return (opcode.endsMessage() ? "ends" : "goes on with") + " a WRITE after " + sent + " bytes, at PSN "
                + packet.psn() + ", where its RETH says " + announced;
    }

    private static Inside kindOf(Opcode opcode) {
        return switch (opcode.operation()) {
            case SEND_FIRST, SEND_MIDDLE, SEND_LAST, SEND_LAST_WITH_IMMEDIATE, SEND_LAST_WITH_INVALIDATE -> Inside.SEND;
            case WRITE_FIRST,
                    WRITE_MIDDLE,
                    WRITE_LAST,
                    WRITE_LAST_WITH_IMMEDIATE,
                    WRITE_ONLY,
                    WRITE_ONLY_WITH_IMMEDIATE -> Inside.WRITE;
            default -> Inside.NOTHING;
        };
    }
}
