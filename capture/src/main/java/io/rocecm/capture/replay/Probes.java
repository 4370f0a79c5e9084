package io.rocecm.capture.replay;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Timeouts;

/** Tells a keep-alive probe from a REP that is resent for want of an RTU. From a server, only their timing differs. */
final class Probes {
    private static final long SHORTEST_GAP_NANOS = 100_000_000;
    /** How far off Linux's timer may be. */
    private static final double TOLERANCE = 0.12;

    private Probes() {}

    /** For a REP on a connection whose RTU has been sent. */
    static boolean isProbe(Message message, Script script) {
        if (message.sender() == Role.CLIENT) {
            return true;
        }
        Message before = script.from(Role.SERVER, MessageType.REP)
                .reduce((earlier, later) -> later)
                .orElse(message);
        if (!(script.opening().body() instanceof Req request
                && before.body() instanceof Rep first
                && message.body() instanceof Rep again)) {
            return false;
        }
        long gap = message.nanos() - before.nanos();
        long timeout = Timeouts.toNanos(request.localResponseTimeout());
        return first.localQpn() == again.localQpn()
                && first.startingPsn() == again.startingPsn()
                && gap >= SHORTEST_GAP_NANOS
                && Math.abs(gap - timeout) > TOLERANCE * timeout;
    }

    static Remark note(Message first) {
        return Remark.of(
                Remark.Kind.NOTE,
                first,
                "From " + first
                        + " on, REPs and RTUs are taken for keep-alive and left out: it follows the RTU, and not by the"
                        + " response timeout.");
    }
}
