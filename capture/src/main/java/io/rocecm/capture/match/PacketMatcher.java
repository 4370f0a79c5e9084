package io.rocecm.capture.match;

import io.rocecm.capture.analysis.iwarp.IwarpTracker;
import io.rocecm.capture.analysis.roce.RoceTracker;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.packet.Packet;

/**
 * Gives each packet to its connection and its flow, and tells the ledger what it finds. The analysis, the decoder and the
 * replay all go through it, so they number connections alike.
 */
public final class PacketMatcher {
    public final Ledger ledger = new Ledger();
    public final IwarpTracker iwarp = new IwarpTracker(ledger);
    private final RoceTracker roce = new RoceTracker(ledger);
    private boolean sawRdma;

    /** Starts at the beginning of a capture. */
    public PacketMatcher() {}

    /** Takes every packet of the capture in turn. Afterwards the ledger says what it was counted for; a copy never is. */
    public void accept(Packet packet) {
        ledger.advanceTo(packet.frame());
        if (packet.kind() == Packet.Kind.TCP) {
            sawRdma |= iwarp.accept(packet);
        } else if (packet.isRdma() && !packet.isCopy()) {
            sawRdma = true;
            roce.accept(packet);
        }
    }

    /** Whether the capture has held RDMA of any protocol. */
    public boolean sawRdma() {
        return sawRdma;
    }

    /** Reports the connections that are kept only in case their last messages are repeated. */
    public void reportEnded() {
        roce.reportEnded();
        iwarp.reportEnded();
    }

    /** Reports every connection and flow that is left. */
    public void finish() {
        roce.finish();
        iwarp.finish(sawRdma);
    }
}
