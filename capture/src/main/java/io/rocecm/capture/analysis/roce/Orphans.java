package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import java.util.function.Supplier;

/** Reports the answers that fit no request in the capture. A plain ACK says nothing by itself. */
final class Orphans {
    /** Takes a finding for a connection, or for the capture as a whole. */
    interface Sink {
        void raise(FindingCode code, long sameAs, Supplier<String> message, long frame);
    }

    private Orphans() {}

    static void report(Packet answer, Peer responder, Peer requester, Sink sink) {
        int syndrome = answer.getInt(Layer.AETH, Aeth.SYNDROME);
        long frame = answer.frame().number();
        if (syndrome > Aeth.ACK) {
            sink.raise(
                    Naks.codeOf(syndrome),
                    Keys.of(responder.key, requester.key, syndrome),
                    () -> Naks.refused(responder, requester, answer.psn()) + Naks.meaning(syndrome) + ".",
                    frame);
        } else if (!answer.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            sink.raise(
                    FindingCode.UNCHECKED_DATA,
                    Keys.of(responder.key, requester.key),
                    () -> "Responses from " + responder + " to " + requester
                            + " answer READs or atomics that the capture lacks, so they count in no flow.",
                    frame);
        }
    }
}
