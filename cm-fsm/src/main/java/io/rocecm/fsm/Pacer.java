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
    /** After this long a message has left every buffer, so a lost one or a dead peer does not block the rest. */
    static final long HOLD_NANOS = 100_000_000;

    private final Set<CmId> inFlight = new LinkedHashSet<>();
    private final Set<CmId> waiting = new LinkedHashSet<>();
    private final int window;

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
        return OptionalLong.of(hasRoom(now) ? now : inFlight.iterator().next().sentAt + HOLD_NANOS);
    }

    private boolean hasRoom(long now) {
        while (inFlight.size() >= window) {
            CmId oldest = inFlight.iterator().next();
            if (now - oldest.sentAt < HOLD_NANOS) {
                return false;
            }
            remove(oldest);
        }
        return true;
    }
}
