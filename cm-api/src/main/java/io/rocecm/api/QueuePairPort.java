package io.rocecm.api;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Where connections get their queue pairs: all that another device has to implement.
 *
 * <p>The endpoint owns the port, and calls it and its reservations on one thread, which must not be blocked. Stages may
 * complete, and {@link Events} may be called, on any thread. An exception fails that one connection.
 */
public interface QueuePairPort extends AutoCloseable {
    /** A port with no device behind it. It hands out the numbers 2 to 2^24-1 in rotation. */
    static QueuePairPort none() {
        return none(2, NumberingPort.LAST_QPN);
    }

    /** As {@link #none()}, for the numbers from {@code firstQpn} to {@code lastQpn} inclusive. */
    static QueuePairPort none(int firstQpn, int lastQpn) {
        return new NumberingPort(firstQpn, lastQpn);
    }

    /** Called once before {@link #reserve}, with the thread and clock on which the port may poll its device. */
    default void attach(Scheduler scheduler) {}

    /** What the device can do. The endpoint asks once, from the thread that opens it. */
    Limits limits();

    /** Sets a queue pair aside, or returns nothing if none that suits is free. */
    Optional<Reservation> reserve(ConnectionOptions options, Events events);

    /** Called last. A reservation is still outstanding only if its device did not answer in time. */
    @Override
    default void close() {}

    /**
     * A device's ceilings.
     *
     * @param maxMtu in bytes
     * @param maxReads RDMA READs at once in each direction
     * @param queuePairs how many connections it holds
     */
    record Limits(int maxMtu, int maxReads, int queuePairs) {}

    /**
     * One queue pair, held for one connection. The calls come in the order below and, but for {@code drain}, never overlap. If the attempt
     * fails before {@code prepare}, only {@code free} follows.
     */
    interface Reservation {
        int qpn();

        /** Programs and enables the queue pair. The peer is told to start only when this has completed. */
        CompletionStage<Void> prepare(QueuePair queuePair, Route route);

        /**
         * iWARP only, on a graceful close: finishes the work that is queued and takes no more. The FIN waits for it. If
         * the connection fails or its time to close runs out first, {@code stop} comes without waiting.
         */
        default CompletionStage<Void> drain() {
            return CompletableFuture.completedStage(null);
        }

        /** Disables the queue pair. It follows every {@code prepare}, also one that failed. */
        CompletionStage<Void> stop();

        /** Gives the number back, once old packets for it have had time to die. */
        void free();
    }

    /** What a device can tell about a prepared queue pair. */
    interface Events {
        /** Data has arrived, so the peer is established even if its RTU was lost. */
        void firstData();

        /** The queue pair has failed, for the reason in these words. Its connection is ended. */
        void failed(String why);

        /** As {@link #failed}, where the cause is an access to memory that is not allowed. */
        default void accessViolation(String why) {
            failed(why);
        }
    }
}
