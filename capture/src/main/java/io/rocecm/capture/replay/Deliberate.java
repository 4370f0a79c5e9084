package io.rocecm.capture.replay;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import java.util.Optional;

/** Where our endpoint departs from Linux on purpose, in words. */
final class Deliberate {
    static final String EARLY_MRA =
            "We send an MRA unprompted once half the peer's timeout has passed; Linux waits for a repeat.";
    static final String PROMPT_DREP =
            "We answer a DREQ at once; Linux waits for its application, which may never answer.";
    static final String REMEMBERED_ID =
            "We remember the peer's comm id through TIMEWAIT, so a late copy of a REQ makes no new connection; Linux takes it as new.";
    static final String STALE_RETRY = "After reject 10 we try again; Linux leaves that to its application.";
    static final String NO_SIDR_SERVER =
            "We answer every SIDR_REQ with status 1, since the device has no datagram queue pairs.";
    static final String NO_SIDR_CLIENT = "We send no SIDR_REQ, since the device has no datagram queue pairs.";
    static final String ANSWERED_LAP = "We answer a LAP with \"unsupported\"; Linux drops it.";

    private Deliberate() {}

    /** For the refusals where Linux says nothing, or only "consumer reject". */
    static Optional<String> refusal(CmMessage ours) {
        boolean precise = ours instanceof Rej rej
                && (rej.reason().equals(RejectReason.UNSUPPORTED_CLASS_VERSION)
                        || rej.reason().equals(RejectReason.INVALID_TRANSPORT_TYPE));
        return precise
                ? Optional.of(
                        "We name the cause, with reject " + ((Rej) ours).reason() + "; Linux is silent or says 28.")
                : Optional.empty();
    }
}
