package io.rocecm.capture.replay;

import io.rocecm.capture.packet.Defect;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.IcrcState;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.SidrReq;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A captured CM message.
 *
 * @param nanos on a clock that never runs backwards; it stands still in a capture without times
 * @param length how many bytes of the body were captured; the rest reads as zeros
 * @param fault why a receiver drops the frame, if it does
 */
record Message(
        long frame,
        long nanos,
        boolean timed,
        Role sender,
        MadHeader header,
        CmMessage body,
        int length,
        @Nullable String fault) {
    /** Messages this close may have crossed on the wire, or in the receiver's queues. */
    private static final long CROSSING_NANOS = 250_000_000;

    static Message of(Packet packet, CmMessage body, long nanos, Role sender) {
        MadHeader header =
                MadHeader.decode(packet.bytes(), packet.offset(Layer.MAD)).orElseThrow();
        int length = packet.capturedPayloadLength() - MadHeader.SIZE;
        return new Message(
                packet.frame().number(),
                nanos,
                packet.frame().hasTime(),
                sender,
                header,
                body,
                length,
                faultOf(packet));
    }

    private static @Nullable String faultOf(Packet packet) {
        if (packet.icrcState() == IcrcState.BAD) {
            return "its ICRC is wrong";
        }
        for (Defect defect : packet.defects()) {
            // The sending host's own capture shows checksums before the NIC has filled them in.
            boolean offloaded = defect == Defect.IP_CHECKSUM || defect == Defect.UDP_CHECKSUM;
            boolean ownPartition = defect == Defect.PARTITION_KEY && packet.encapsulation() == Encapsulation.INFINIBAND;
            if (!offloaded && !ownPartition) {
                return defect.text();
            }
        }
        return null;
    }

    MessageType type() {
        return body.type();
    }

    boolean is(MessageType... types) {
        return Arrays.asList(types).contains(type());
    }

    boolean rejects(RejectReason reason) {
        return body instanceof Rej rej && rej.reason().equals(reason);
    }

    boolean isSoonAfter(Message earlier) {
        return timed && frame > earlier.frame && nanos - earlier.nanos < CROSSING_NANOS;
    }

    /** Whether all that a receiver's CM reads was captured. */
    boolean isUsable() {
        int needed = switch (type()) {
            case REQ -> Req.ALTERNATE_PATH.offset();
            case REP -> Rep.PRIVATE_DATA.offset();
            case SIDR_REQ -> SidrReq.PRIVATE_DATA.offset();
            case REJ, MRA, DREQ -> Dreq.PRIVATE_DATA.offset();
            default -> 0;
        };
        return length >= needed;
    }

    @Override
    public String toString() {
        return "the " + type() + " in frame " + frame;
    }
}
