package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Pauses;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Packet;
import java.util.LinkedHashMap;
import java.util.Map;

/** Counts ECN marks and congestion notices, and finds receivers that answer no mark. */
final class Congestion {
    private static final int EXPERIENCED = 3;

    /** Fewer may all have come just before the end of the capture. */
    private static final int MARKS_THAT_NEED_A_NOTICE = 10;

    private static final class Receiver {
        final Peer peer;
        long marks;
        long firstFrame;
        boolean notified;

        Receiver(Peer peer) {
            this.peer = peer;
        }
    }

    private final Ledger ledger;
    private final Map<Long, Receiver> receivers = new LinkedHashMap<>();

    Congestion(Ledger ledger) {
        this.ledger = ledger;
    }

    void notice(Peer source, Peer destination) {
        ledger.countCongestionNotice();
        receiver(source).notified = true;
        ledger.raise(
                FindingCode.CONGESTION,
                Keys.of(source.key, destination.key),
                () -> source + " sent congestion notices (CNPs), asking " + destination + " to slow down.",
                ledger.frame());
    }

    void data(Packet packet, Peer destination) {
        if ((Pauses.trafficClass(packet) & EXPERIENCED) == EXPERIENCED && packet.payloadLength() > 0) {
            Receiver receiver = receiver(destination);
            receiver.firstFrame = receiver.marks++ == 0 ? ledger.frame() : receiver.firstFrame;
        }
    }

    private Receiver receiver(Peer peer) {
        return receivers.size() < Ledger.MAX_PEERS
                ? receivers.computeIfAbsent(peer.key, unused -> new Receiver(peer))
                : receivers.getOrDefault(peer.key, new Receiver(peer));
    }

    void finish() {
        for (Receiver receiver : receivers.values()) {
            if (receiver.marks >= MARKS_THAT_NEED_A_NOTICE && !receiver.notified && receiver.peer.heard) {
                ledger.raise(
                        FindingCode.MARKS_WITHOUT_NOTICES,
                        receiver.peer.key,
                        () -> receiver.marks + " data packets to " + receiver.peer
                                + " are marked as congested (ECN CE), and it sent no congestion notice (CNP).",
                        receiver.firstFrame);
            }
        }
    }
}
