package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.codec.frame.Aeth;

/** What a NAK means, as far as its syndrome alone tells. */
final class Naks {

    private Naks() {}

    static FindingCode codeOf(int syndrome) {
        if ((syndrome & ~Aeth.ACK) == Aeth.RNR_NAK) {
            return FindingCode.RECEIVER_NOT_READY;
        }
        return syndrome == Aeth.NAK_SEQUENCE_ERROR ? FindingCode.PACKET_LOSS : FindingCode.FATAL_NAK;
    }

    /** The start of a sentence that {@link #meaning} ends. */
    static String refused(Peer responder, Peer requester, int psn) {
        return responder + " refused PSN " + psn + " from " + requester + " with ";
    }

    static String meaning(int syndrome) {
        if (codeOf(syndrome) == FindingCode.RECEIVER_NOT_READY) {
            return "an RNR NAK: it had no receive buffer, and asks for a wait of "
                    + ValueText.time(Aeth.rnrDelayNanos(syndrome & Aeth.ACK));
        }
        return switch (syndrome) {
            case Aeth.NAK_SEQUENCE_ERROR -> "a sequence NAK: that packet had not arrived when a later one did";
            case Aeth.NAK_INVALID_REQUEST ->
                "an invalid-request NAK: the length does not fit its MTU or its buffer, the opcode is out of place, "
                        + "or there are too many READs";
            case Aeth.NAK_ACCESS_ERROR ->
                "a remote-access NAK: the R_Key, the address range or the access rights are wrong";
            case Aeth.NAK_OPERATIONAL_ERROR ->
                "a remote-operation NAK: it failed by itself, often on a bad receive buffer";
            default -> "the unknown syndrome 0x" + Integer.toHexString(syndrome);
        };
    }
}
