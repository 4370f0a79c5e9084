package io.rocecm.api;

import io.rocecm.api.internal.NumberingPort;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Where connections get their queue pairs: all that another device has to implement.
 *
 * <p>The endpoint owns the port, and calls it and its reservations on one thread, which must not be blocked. Stages may
 * complete, and {@link Events} may be called, on any thread. An exception or a failed stage fails that one connection,
 * with {@link EndReason#QUEUE_PAIR_FAILED} and the exception's message.
 */
public interface QueuePairPort extends AutoCloseable {
    /** A port with no device behind it. It hands out the numbers 2 to 2^24-1 in rotation. */
    static QueuePairPort none() {
        return none(NumberingPort.FIRST_QPN, NumberingPort.LAST_QPN);
    }

    /** As {@link #none()}, for the numbers from {@code firstQpn} to {@code lastQpn} inclusive. */
    static QueuePairPort none(int firstQpn, int lastQpn) {
        return new NumberingPort(firstQpn, lastQpn);
    }

    /** Called once before {@link #reserve}, with the thread and clock on which the port may poll its device. */
    default void attach(Scheduler scheduler) {}

    /** What the device can do. The endpoint asks once, from the thread that opens it. */
    Limits limits();

    /**
     * Sets a queue pair aside, or returns nothing if none that suits is free. A server then rejects its peer. A RoCE client
     * waits, and asks again whenever a reservation is freed, so one connection may cause several calls.
     *
     * @param options those given to {@code connect} or {@code accept}; what was agreed comes with {@code prepare}
     * @param events for this reservation alone
     */
    Optional<Reservation> reserve(ConnectionOptions options, Events events);

    /**
     * Names this device, in the same words after a restart. A journal that was written under another name is refused. The
     * endpoint asks once, from the thread that opens it.
     */
    default String identity() {
        return "a device without a name";
    }

    /**
     * Takes over the queue pairs that an earlier process has left running, without disturbing them. An endpoint with a
     * journal calls it once, after {@link #attach} and before {@link #reserve}, also if the journal is empty. If it throws,
     * the endpoint does not open. By default nothing is taken over, so each connection in the journal is disconnected.
     *
     * @return a reservation for each survivor whose queue pair still runs with those values. It counts as prepared, so
     *     {@code stop} and {@code free} follow, and at once if its connection cannot be kept
     */
    default List<Reservation> adopt(List<Survivor> survivors) {
        return List.of();
    }

    /**
     * Called in place of {@link #close}, if the endpoint leaves its connections to a later process or has failed to adopt
     * them. Let go of the device, and leave every queue pair running. No reservation is called after this.
     */
    default void detach() {
        close();
    }

    /** Called last. A reservation is still outstanding only if its device did not answer in time. */
    @Override
    default void close() {}

    /**
     * A device's ceilings.
     *
     * @param maxMtu the largest path MTU: 256, 512, 1024, 2048 or 4096 bytes
     * @param maxReads RDMA READs at once in each direction
     * @param queuePairs how many connections it holds. It only sizes the endpoint's quotas; {@code reserve} says when it is full
     */
    record Limits(int maxMtu, int maxReads, int queuePairs) {}

    /**
     * One queue pair, held for one connection. The calls come in the order below and, but for {@code drain}, never overlap. If the attempt
     * fails before {@code prepare}, only {@code free} follows.
     */
    interface Reservation {
        /** The queue pair's number, read when it is reserved. On RoCE 2 to 2^24-1, and unlike that of every other reservation. */
        int qpn();

        /**
         * Programs and enables the queue pair. The peer is told to start only when this has completed, and its data may arrive
         * before the application has the connection, so post the first receive buffers here.
         */
        CompletionStage<Void> prepare(QueuePair queuePair, Route route);

        /** The form that the endpoint calls. A device that has registers for these attributes overrides it. */
        default CompletionStage<Void> prepare(QueuePair queuePair, Route route, PathAttributes path) {
            return prepare(queuePair, route);
        }

        /**
         * What the device needs to {@linkplain QueuePairPort#adopt adopt} this queue pair in a later process: at most 4,096
         * bytes. An endpoint with a journal asks once, after {@code prepare} has succeeded.
         */
        default byte[] save() {
            return new byte[0];
        }

        /**
         * iWARP only, on a graceful close: finishes the work that is queued and takes no more. The FIN waits for it. If
         * the connection fails or its time to close runs out first, {@code stop} comes without waiting.
         */
        default CompletionStage<Void> drain() {
            return CompletableFuture.completedStage(null);
        }

        /**
         * Disables the queue pair, and completes once the device no longer touches its memory. It follows every {@code prepare},
         * also one that failed. A failure is logged, and {@code free} still follows.
         */
        CompletionStage<Void> stop();

        /** Gives the number back, once old packets for it have had time to die, or sooner if the endpoint closes. */
        void free();
    }

    /** A queue pair that a journal knows of. Only this library implements it. */
    interface Survivor {
        /** What it was prepared with. */
        QueuePair queuePair();

        Route route();

        PathAttributes pathAttributes();

        /** What {@link Reservation#save} returned; nothing if the process ended before it could ask. */
        Optional<byte[]> saved();

        /** For the reservation that is made of it. */
        Events events();
    }

    /** What a device can tell about a prepared queue pair. No call blocks; a repeated or late one is harmless. */
    interface Events {
        /** Data has arrived, so the peer is established even if its RTU was lost. */
        void firstData();

        /**
         * The queue pair has failed, for the reason in these words. Its connection is ended. Until {@code stop} completes,
         * this is still reported in place of either end's disconnecting.
         */
        void failed(String why);

        /** As {@link #failed}, where the cause is an access to memory that is not allowed. */
        default void accessViolation(String why) {
            failed(why);
        }
    }
}
