package io.rocecm.iwarp.fsm;

import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the two roles have in common, once the request and the reply have passed. */
abstract sealed class ConnectedSide permits Initiator, Responder {
    final MpaActions act;
    private @Nullable Negotiation agreed;
    private @Nullable Transfer transfer;

    ConnectedSide(MpaActions act) {
        this.act = act;
    }

    /** Takes bytes while the peer's request or reply is due. */
    abstract void onFrameBytes(ByteBuffer input);

    /** Takes a checked segment, and says whether it belonged to the handshake. */
    abstract boolean consumes(Segment segment);

    abstract void onQueuePairReady();

    /** In the states that belong to this role. */
    abstract void onTimer();

    /** FIN or RST, in the states that belong to this role. */
    abstract void onPeerGone(boolean reset);

    void agree(Negotiation frames, Transfer stream) {
        agreed = frames;
        transfer = stream;
    }

    Negotiation agreed() {
        return Objects.requireNonNull(agreed);
    }

    Transfer transfer() {
        return Objects.requireNonNull(transfer);
    }

    void establish(MpaFrame fromPeer) {
        act.host.stopTimer();
        act.enter(MpaState.ESTABLISHED);
        act.owner.established(agreed(), fromPeer.privateData());
    }

    /** Takes at most one FPDU. An empty Write places nothing, so it is of no interest to the owner. */
    void onFpduBytes(ByteBuffer input) {
        transfer()
                .read(input)
                .filter(segment -> !consumes(segment))
                .filter(segment -> !segment.is(RdmapOpcode.WRITE) || segment.payloadSize() > 0)
                .ifPresent(segment -> act.owner.received(segment));
    }
}
