package io.rocecm.capture.packet;

import java.util.Arrays;

/**
 * Knows whose packets the capture shows twice at one place. Hardware may resend the very same bytes within microseconds,
 * but only some of its packets, while a mirror doubles them all.
 */
final class Doubling {
    /** A capture may begin with copies whose originals it lacks. */
    private static final int FIRST_PACKETS = 4;

    private static final int FIRST_BURST = 32;

    private static final long BACK_TO_BACK_NANOS = 10_000;
    private static final long MIRROR_QUEUE_NANOS = 100_000;

    /** A busy mirror drops copies, so each one that comes makes up for this many single packets. */
    private static final int CREDIT_PER_COPY = 4;

    private static final int MAX_CREDIT = 256;

    private static final class Sender {
        long sent;
        long firstNanos;
        /** The ordinal after that of the latest packet that was doubled. */
        long doubledUpTo;

        long credit;
        boolean resendsQuickly;

        long creditAt(long ordinal) {
            return credit - Math.max(ordinal - doubledUpTo, 0);
        }
    }

    /** Hosts that share a slot count as one. */
    private final Sender[] senders = new Sender[256];

    Doubling() {
        Arrays.setAll(senders, unused -> new Sender());
    }

    private Sender of(Host host) {
        return senders[(int) (host.gid().low() ^ host.lid()) & (senders.length - 1)];
    }

    /** Counts a packet that is no copy, and returns its ordinal among its sender's. */
    long count(Host source, long nanos) {
        Sender sender = of(source);
        sender.firstNanos = sender.sent == 0 ? nanos : sender.firstNanos;
        return sender.sent++;
    }

    void noteCopy(Host source, long ordinal) {
        Sender sender = of(source);
        sender.credit = Math.min(Math.max(sender.creditAt(ordinal), 0) + CREDIT_PER_COPY, MAX_CREDIT);
        sender.doubledUpTo = Math.max(sender.doubledUpTo, ordinal + 1);
    }

    /** An early packet that keeps coming, at intervals, was taken for doubled but is being resent by a fast timer. */
    void reconsider(Host source, long ordinal, int copies, long apartNanos) {
        if (ordinal < FIRST_PACKETS && copies > 1 && apartNanos > (copies + 1) * BACK_TO_BACK_NANOS) {
            of(source).credit = 0;
            of(source).resendsQuickly = true;
        }
    }

    /** Whether the packets before this one were doubled. */
    boolean isUsual(Host source, long ordinal) {
        return of(source).creditAt(ordinal) > 0;
    }

    boolean wasSeen(Host source) {
        return of(source).credit > 0;
    }

    /** Whether a repeat can be a first copy: it is of an early packet, or follows its original at once. */
    boolean mayBegin(Host source, long ordinal, long nanos, long apartNanos) {
        Sender sender = of(source);
        boolean early = ordinal < FIRST_PACKETS
                || (ordinal < FIRST_BURST && apartNanos <= BACK_TO_BACK_NANOS)
                || Math.max(nanos - sender.firstNanos, apartNanos) <= MIRROR_QUEUE_NANOS;
        return (early && !sender.resendsQuickly) || (sender.sent - ordinal <= 2 && apartNanos <= BACK_TO_BACK_NANOS);
    }
}
