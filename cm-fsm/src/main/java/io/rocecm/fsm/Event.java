package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.internal.MadBuffer;

/**
 * What the state machine wants done, or has to tell. Events come one at a time, in the order in which they must take effect,
 * and only once their step is over, so whoever takes one may call the state machine.
 */
public sealed interface Event {
    /** {@link Framing} makes a frame of it. */
    record Send(MadBuffer mad) implements Event {}

    /** A new request, to be decided by {@link StateMachine#accept} or {@link StateMachine#reject}. */
    record Requested(CmId id, Service service, Req req, PrivateData fromPeer) implements Event {}

    /** A request for this listener was refused without asking. */
    record Refused(Service service, ServiceAddress peer, Ending why) implements Event {}

    /**
     * Program its queue pair, which is a new one if the peer has called the last stale. The answer is
     * {@link StateMachine#queuePairReady} or {@link StateMachine#queuePairFailed}.
     */
    record Prepare(CmId id) implements Event {}

    /** May come before the queue pair is ready. */
    record Stop(QueuePairHandle queuePair) implements Event {}

    /** TIMEWAIT is over. Call {@link StateMachine#queuePairFreed} once the queue pair can be reserved again. */
    record Release(QueuePairHandle queuePair) implements Event {}

    /** At most once, and never after {@link Ended}. */
    record Established(CmId id, PrivateData fromPeer) implements Event {}

    /** {@link CmId#save} would now give another value. */
    record Changed(CmId id) implements Event {}

    /** Exactly once, whether or not the connection was established. */
    record Ended(CmId id, Ending ending) implements Event {}
}
