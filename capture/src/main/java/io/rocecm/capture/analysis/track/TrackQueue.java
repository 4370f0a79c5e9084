package io.rocecm.capture.analysis.track;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Connections in one phase, the longest silent first. A connection is in at most one queue, and moving it takes constant
 * time.
 *
 * @param <T> the protocol's connection
 */
public final class TrackQueue<T extends Track> {
    private final Class<T> type;
    private final int limit;
    private final long patienceNanos;
    private @Nullable Track oldest;
    private @Nullable Track newest;
    private int size;

    /** A queue that is due to give up its oldest when it has more than {@code limit}, or that one has been silent too long. */
    public TrackQueue(Class<T> type, int limit, Duration patience) {
        this.type = type;
        this.limit = limit;
        this.patienceNanos = patience.toNanos();
    }

    /** Makes the connection the newest here, wherever it was. */
    public void touch(T track) {
        track.lastNanos = track.ledger.now();
        remove(track);
        track.queue = this;
        track.older = newest;
        if (newest == null) {
            oldest = track;
        } else {
            newest.newer = track;
        }
        newest = track;
        size++;
    }

    /** Takes the connection out of its queue, if it is in one. */
    public static void remove(Track track) {
        TrackQueue<?> queue = track.queue;
        if (queue == null) {
            return;
        }
        if (track.older == null) {
            queue.oldest = track.newer;
        } else {
            track.older.newer = track.newer;
        }
        if (track.newer == null) {
            queue.newest = track.older;
        } else {
            track.newer.older = track.older;
        }
        queue.size--;
        track.queue = null;
        track.older = null;
        track.newer = null;
    }

    public int limit() {
        return limit;
    }

    public boolean isOverfull() {
        return size > limit;
    }

    /** The oldest, if its time has come. */
    public @Nullable T due(long now) {
        return oldest != null && (isOverfull() || now - oldest.lastNanos > patienceNanos) ? type.cast(oldest) : null;
    }

    public @Nullable T oldest() {
        return type.cast(oldest);
    }

    public @Nullable T newest() {
        return type.cast(newest);
    }

    /** The one that was active before this one. */
    public @Nullable T before(T track) {
        return type.cast(track.older);
    }
}
