package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.Words;
import io.rocecm.codec.Mtu;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The latest READs and atomics of one flow. Positions count PSNs from the start of the flow. */
final class Reads {
    /** More than the largest depth that can be agreed. */
    private static final int MAX_KEPT = 260;

    private static final int ANSWERED_KEPT = 4;

    /** One request, which takes the PSNs from {@code first} up to but without {@code end}. */
    static final class Read {
        final long frame;
        final long first;
        final long end;
        final long address;
        final long length;
        boolean repeated;

        Read(long frame, long first, long end, long address, long length) {
            this.frame = frame;
            this.first = first;
            this.end = end;
            this.address = address;
            this.length = length;
        }

        /** A sentence, if another MTU would make the next request come at {@code position}, or else nothing. */
        String otherMtuEndingAt(long position) {
            return Arrays.stream(Mtu.values())
                    .filter(mtu -> position != end && first + (length + mtu.bytes() - 1) / mtu.bytes() == position)
                    .findFirst()
                    .map(mtu -> " Its count would be right for an MTU of " + mtu.bytes() + ".")
                    .orElse("");
        }

        /** {@code The READ of 3072 bytes in frame 6 takes 3 PSNs}. */
        @Override
        public String toString() {
            return "The READ of " + length + " bytes in frame " + frame + " takes " + Words.count(end - first, "PSN");
        }
    }

    private final ArrayDeque<Read> outstanding = new ArrayDeque<>(1);
    private final ArrayDeque<Read> answered = new ArrayDeque<>(1);

    /** Adds a new request, and returns how many are now outstanding. */
    int add(Read read) {
        if (outstanding.size() == MAX_KEPT) {
            outstanding.removeFirst();
        }
        outstanding.addLast(read);
        return outstanding.size();
    }

    /** How many are outstanding up to the one at the position, or 0 if there is none there. */
    int outstandingUpTo(long position) {
        return covering(position) == null
                ? 0
                : (int) outstanding.stream()
                        .filter(read -> read.first <= position)
                        .count();
    }

    Read oldestOutstanding() {
        return outstanding.getFirst();
    }

    /** Everything before the position has been answered. */
    void answeredUpTo(long position) {
        while (!outstanding.isEmpty() && outstanding.getFirst().end <= position) {
            if (answered.size() == ANSWERED_KEPT) {
                answered.removeFirst();
            }
            answered.addLast(outstanding.removeFirst());
        }
    }

    @Nullable
    Read covering(long position) {
        boolean past = outstanding.isEmpty() || position < outstanding.getFirst().first;
        for (Read read : past ? answered : outstanding) {
            if (position < read.end) {
                return position >= read.first ? read : null;
            }
        }
        return null;
    }
}
