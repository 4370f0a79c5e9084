package io.rocecm.fsm;

import io.rocecm.api.QueuePair;

/** A reserved queue pair, as the state machine sees it. */
public interface QueuePairHandle {
    int qpn();

    /** The answer comes later: {@link StateMachine#queuePairReady} or {@link StateMachine#queuePairFailed}. */
    void prepare(QueuePair queuePair);

    /** May come at any time, and more than once. */
    void stop();

    /** The last call: TIMEWAIT is over. {@link StateMachine#queuePairFreed} follows once it can be reserved again. */
    void release();
}
