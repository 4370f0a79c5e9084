package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.codec.frame.Aeth;
import org.jspecify.annotations.Nullable;

/** Follows the RNR NAKs and the fatal NAKs of a {@link Flow}, and names their cause where the capture shows it. */
final class Refusals {
    private static final int UNLIMITED_RNR_RETRIES = 7;

    /** With how many READs were outstanding. */
    private record Nak(long frame, int psn, int syndrome, int reads) {}

    private final Flow flow;
    private int notReadyInARow;
    /** The RNR NAK that used up the agreed retries, unless the sender has tried again all the same. */
    private @Nullable Nak lastAllowed;

    private @Nullable Nak fatal;

    Refusals(Flow flow) {
        this.flow = flow;
    }

    void accept(int syndrome, long position) {
        Nak nak = new Nak(flow.ledger.frame(), flow.psnAt(position), syndrome, flow.reads.outstandingUpTo(position));
        boolean isFatal = syndrome > Aeth.NAK_SEQUENCE_ERROR;
        fatal = fatal == null && isFatal ? nak : fatal;
        if (flow.broken) {
            return;
        }
        if (isFatal) {
            flow.reads.onFatalNak(position);
        }
        if (position < flow.next) {
            flow.answers.advanceTo(position);
        }
        flow.resends.rounds = 0;
        if (isFatal) {
            flow.broken = true;
        } else if (rnrRetries() != Offer.UNKNOWN
                && rnrRetries() != UNLIMITED_RNR_RETRIES
                && ++notReadyInARow > rnrRetries()) {
            lastAllowed = nak;
        } else {
            notReady(nak, Severity.WARNING, "");
        }
    }

    void onRequest(long position) {
        if (lastAllowed != null && position <= flow.answers.upTo) {
            notReady(lastAllowed, Severity.WARNING, "");
            lastAllowed = null;
        }
    }

    void onProgress() {
        notReadyInARow = 0;
        lastAllowed = null;
    }

    private int rnrRetries() {
        return flow.requester == null ? Offer.UNKNOWN : flow.requester.other().rnrRetries;
    }

    void conclude() {
        Nak last = lastAllowed;
        if (last != null && flow.requester != null) {
            String offer = flow.requester.isClient() ? "REP" : "REQ";
            flow.breakOff(() -> notReady(
                    last,
                    Severity.ERROR,
                    " The RNR retry count (rnrRetryCount) in its " + offer + " is " + rnrRetries()
                            + ", so the sender gives up."));
        }
        Nak nak = fatal;
        if (nak != null) {
            String cause = nak.syndrome() == Aeth.NAK_INVALID_REQUEST ? concludeInvalidRequest(nak) : "";
            flow.findings.raise(
                    FindingCode.FATAL_NAK,
                    Keys.of(flow.findings.pathKey(), nak.syndrome()),
                    () -> refused(nak)
                            + (cause.isEmpty()
                                    ? Naks.meaning(nak.syndrome()) + "."
                                    : "an invalid-request NAK. " + cause),
                    nak.frame());
        }
    }

    /** A sentence, or nothing if the capture does not show the cause. */
    private String concludeInvalidRequest(Nak nak) {
        int depth = flow.reads.agreedDepth();
        if (nak.reads() > 1 && depth != Offer.UNKNOWN) {
            return "That READ made " + nak.reads() + " outstanding, and " + depth + " were agreed"
                    + (nak.reads() > depth ? "." : ", so the responder is at fault: it serves fewer than it offered.");
        }
        if (nak.reads() == 0 && flow.differingMtuOfPeer() != Offer.UNKNOWN) {
            flow.findings.differentMtus(nak.frame());
            return "The two hosts use different MTUs.";
        }
        return "";
    }

    private void notReady(Nak nak, Severity severity, String more) {
        flow.findings.raise(
                FindingCode.RECEIVER_NOT_READY,
                severity,
                flow.findings.pathKey(),
                () -> refused(nak) + Naks.meaning(nak.syndrome()) + "." + more,
                nak.frame());
    }

    private String refused(Nak nak) {
        return Naks.refused(flow.destination, flow.source, nak.psn());
    }
}
