package io.rocecm.iwarp.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;

/**
 * Whoever stands for the application and the device on one connection. No method may call the state machine back. An
 * owner that hands the connection over before it is accepted needs only {@link #requested} and {@link #ended}.
 */
public interface Owner {
    /** The answer is {@link MpaStateMachine#accept} or {@link MpaStateMachine#reject}. */
    default void requested(MpaFrame request) {}

    /** The answer is {@link MpaStateMachine#queuePairReady} or {@link MpaStateMachine#queuePairFailed}. */
    default void prepareQueuePair(Depths depths) {}

    /** The answer is {@link MpaStateMachine#queuePairDrained} or {@link MpaStateMachine#queuePairFailed}. */
    default void drainQueuePair() {}

    /** May come at any time, and more than once. */
    default void stopQueuePair() {}

    /** Called at most once, and never after {@link #ended}. */
    default void established(Negotiation agreed, PrivateData fromPeer) {}

    /** A checked segment, between {@link #established} and {@link #ended}. */
    default void received(Segment segment) {}

    /** Comes just ahead of {@link #ended}. */
    default void terminatedBy(Terminate fromPeer) {}

    /** Called exactly once, whether or not the connection was established. */
    void ended(Ending ending);
}
