package io.rocecm.fsm;

import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Timeouts;
import java.time.Duration;

/** Turns the exponents in CM messages into waits. Whatever a peer dictates is capped by the settings. */
final class Timing {
    /** What our MRAs ask for: 68.7 s. */
    static final int SERVICE_TIMEOUT = 24;
    /** How long our device may take to send an ACK: 134 ms. */
    static final int ACK_DELAY = 15;

    private static final int MAX_EXPONENT = 31;
    /** As in Linux. Without it a tiny exponent would spend the whole retry budget in one burst. */
    private static final long SHORTEST_WAIT_NANOS = 1_000_000;

    private final Settings settings;

    Timing(Settings settings) {
        this.settings = settings;
    }

    /** The client's ACK timeout: about the path's round trip plus the time that the peer takes to acknowledge. */
    static int ackTimeout(int pathAckTimeout, int peerAckDelay) {
        int larger = Math.max(pathAckTimeout, peerAckDelay);
        return Math.min(Math.abs(pathAckTimeout - peerAckDelay) <= 1 ? larger + 1 : larger, MAX_EXPONENT);
    }

    /** The time allowed to the server, plus a round trip. These are our own user's values, so nothing caps them. */
    static long clientWait(Handshake offer) {
        long roundTrip = Timeouts.toNanos(offer.ackTimeout);
        return Math.max(Timeouts.toNanos(offer.responseTimeout) + roundTrip, SHORTEST_WAIT_NANOS);
    }

    long serverWait(Req req) {
        return capped(Timeouts.toNanos(req.localResponseTimeout()), settings.maxWait());
    }

    /** Half of the time that the peer allows us. */
    long untilMra(int responseTimeout) {
        return capped(Timeouts.toNanos(responseTimeout), settings.maxWait()) / 2;
    }

    long afterMra(Mra mra, int ackTimeout) {
        long roundTrip = Timeouts.toNanos(ackTimeout);
        return capped(Timeouts.toNanos(mra.serviceTimeout()) + roundTrip, settings.maxMraWait());
    }

    long timewait(int ackTimeout) {
        return capped(Timeouts.toNanos(ackTimeout), settings.maxTimewait());
    }

    private static long capped(long nanos, Duration cap) {
        return Math.min(Math.max(nanos, SHORTEST_WAIT_NANOS), cap.toNanos());
    }
}
