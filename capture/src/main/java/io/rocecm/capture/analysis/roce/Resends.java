package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.Ledger;

/** Counts the rounds in which a flow goes back to one position, and sends from there again, with no progress between. */
final class Resends {
    int rounds;
    long from = -1;
    /** The payload of the packet there or, for a READ, of its first response. */
    int length;

    /** The frame of the first of these rounds, and of the first round that the flow ever had. */
    long frame;

    long firstFrame;

    /** When the last two rounds began. */
    long lastNanos;

    long earlierNanos;

    void goBack(Ledger ledger, long position, int payload) {
        rounds = position == from ? rounds + 1 : 1;
        from = position;
        length = payload;
        frame = rounds == 1 ? ledger.frame() : frame;
        firstFrame = firstFrame == 0 ? frame : firstFrame;
        earlierNanos = rounds == 1 ? ledger.now() : lastNanos;
        lastNanos = ledger.now();
    }

    /**
     * An application may go on posting requests during a stall. So a new one counts as progress only if the stuck one was
     * answered or, where the capture has no sure answers, if the sender has let its next round pass.
     */
    void onNewRequest(Flow flow) {
        boolean sure = flow.answers.firstAckFrame != 0 && !flow.isPairedInDoubt();
        if (sure
                ? from < flow.answers.upTo
                : flow.ledger.now() - lastNanos >= 2 * (lastNanos - earlierNanos) && rounds > 1) {
            rounds = 0;
        }
    }
}
