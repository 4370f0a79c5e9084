package io.rocecm.capture.analysis.roce;

import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.SidrRep;

/**
 * What a REQ, REP or SIDR message says of its sender. A value that it lacks, or that the snap length cut off, is {@link
 * #UNKNOWN}.
 *
 * @param damaged whether a receiver would drop the packet, so that its values are in doubt
 */
record Offer(
        long frame,
        long nanos,
        boolean damaged,
        long transactionId,
        int id,
        int qpn,
        int psn,
        int initiatorDepth,
        int responderResources,
        int vendorId) {
    static final int UNKNOWN = -1;

    static Offer of(CmPacket message) {
        return switch (message.type) {
            case REQ ->
                of(
                        message,
                        message.field(Req.LOCAL_QPN),
                        message.field(Req.STARTING_PSN),
                        message.field(Req.INITIATOR_DEPTH),
                        message.field(Req.RESPONDER_RESOURCES),
                        message.field(Req.VENDOR_ID));
            case REP ->
                of(
                        message,
                        message.field(Rep.LOCAL_QPN),
                        message.field(Rep.STARTING_PSN),
                        message.field(Rep.INITIATOR_DEPTH),
                        message.field(Rep.RESPONDER_RESOURCES),
                        message.field(Rep.VENDOR_ID_HIGH) << 16
                                | message.field(Rep.VENDOR_ID_MIDDLE) << 8
                                | message.field(Rep.VENDOR_ID_LOW));
            case SIDR_REP -> of(message, message.field(SidrRep.QPN), UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);
            default -> of(message, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);
        };
    }

    private static Offer of(
            CmPacket message, int qpn, int psn, int initiatorDepth, int responderResources, int vendorId) {
        return new Offer(
                message.frame,
                message.packet.frame().timeNanos(),
                message.damage != null,
                message.transactionId(),
                message.localId,
                qpn,
                psn,
                initiatorDepth,
                responderResources,
                vendorId);
    }

    /** Whether the other offers the same queue pair under the same id. */
    boolean agreesWith(Offer other) {
        return id == other.id && (damaged || other.damaged || (same(qpn, other.qpn) && same(psn, other.psn)));
    }

    private static boolean same(int one, int other) {
        return one == other || one == UNKNOWN || other == UNKNOWN;
    }
}
