package io.rocecm.ernic.device;

import io.rocecm.ernic.Generation;
import io.rocecm.ernic.map.Field;
import java.util.List;

/**
 * What the vendor's drivers do differently for each generation.
 *
 * @param lastOpcode for LSTRQREQ; it is inferred that any opcode which ends a message will do
 * @param qp1Flags set in QP1's QPCONF
 * @param qp1Completes whether QP1's CQHEAD is known to move
 * @param waitsForResponder whether recovery polls RESPHNDSTS
 */
public record Profile(
        int udpSourcePort,
        int interrupts,
        int retransmitBuffers,
        int lastOpcode,
        List<Field> qp1Flags,
        boolean qp1Completes,
        boolean waitsForResponder) {

    public static Profile of(Generation generation) {
        List<Field> early = List.of(Field.RQ_INTERRUPT, Field.HANDSHAKE_OFF);
        List<Field> late = List.of(Field.CQ_INTERRUPT, Field.HANDSHAKE_OFF, Field.WRITE_CQES);
        return switch (generation) {
            case V1 -> new Profile(4791, 0xFA, 4096, 0x04, early, false, true);
            case V3 -> new Profile(0x8CD1, 0xFF, 1024, 0x02, late, true, true);
            case V4 -> new Profile(0x8CD1, 0xFF, 1024, 0x02, late, true, false);
        };
    }
}
