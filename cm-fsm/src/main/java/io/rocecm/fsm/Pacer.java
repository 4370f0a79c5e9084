package io.rocecm.fsm;

import java.util.LinkedHashSet;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many of our REQs and DREQs are on their way at once. A socket's default buffer holds only 166 CM messages,
 * and each one lost costs seconds, so a paced burst is over far sooner than an unpaced one.
 */
final class Pacer {
    /** After this long a message is taken for lost, so that it or a dead peer does not block the rest. */
    static final long HOLD_NANOS = 100_000_000;

    private static final long MAX_PATIENCE_NANOS = 2_000_000_000;

    private final Set<CmId> inFlight = new LinkedHashSet<>();
    private final Set<CmId> waiting = new LinkedHashSet<>();
    private final int window;
    private long overdueAt;
    private long patienceNanos;

    Pacer(int window) {
        this.window = window;
    }

    /** True if it may send now. Otherwise it is queued, and comes out of {@link #takeNext} in its turn. */
    boolean admit(CmId id, long now) {
        if (waiting.isEmpty() && hasRoom(now)) {
            return true;
        }
        id.paced = true;
        waiting.add(id);
        return false;
    }

    void sent(CmId id, long now) {
        id.paced = true;
        id.sentAt = now;
        inFlight.add(id);
    }

    /**
     * Call it before acting on a message from the peer. An overdue answer to a first try shows that the peer is slow and
     * still has later ones in its buffer. Sending more would swamp it, so for as long again none is taken for lost.
     */
    void heard(CmId id, long now) {
        boolean overdue = !id.paced && (id.state == State.REQ_SENT || id.state == State.DREQ_SENT);
        if (overdue && id.retriesLeft == id.maxRetries) {
            overdueAt = now;
            patienceNanos = Math.min(now - id.sentAt, MAX_PATIENCE_NANOS);
        }
    }

    /** It was answered, or has ended. */
    void remove(CmId id) {
        if (id.paced && !inFlight.remove(id)) {
            waiting.remove(id);
        }
        id.paced = false;
    }

    boolean isWaiting(CmId id) {
        return waiting.contains(id);
    }

    @Nullable
    CmId takeNext(long now) {
        if (waiting.isEmpty() || !hasRoom(now)) {
            return null;
        }
        CmId next = waiting.iterator().next();
        remove(next);
        return next;
    }

    OptionalLong nextTurn(long now) {
        if (waiting.isEmpty()) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(
                hasRoom(now) ? now : now + holdLeft(inFlight.iterator().next(), now));
    }

    private long holdLeft(CmId id, long now) {
        long patienceLeft = patienceNanos == 0 ? 0 : overdueAt + patienceNanos - now;
        return Math.max(id.sentAt + HOLD_NANOS - now, patienceLeft);
    }

    private boolean hasRoom(long now) {
        while (inFlight.size() >= window) {
            CmId oldest = inFlight.iterator().next();
            if (holdLeft(oldest, now) > 0) {
                return false;
            }
            remove(oldest);
        }
        return true;
    }
}
