package io.rocecm.api.internal;

/** A reserved queue pair, as a state machine sees it. */
public interface QueuePairHandle {
    int qpn();
}
