package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;

/** Whoever stands for the application on one listener. */
public interface Acceptor {
    /** A new request, to be decided by {@link StateMachine#accept} or {@link StateMachine#reject}. */
    Owner requested(CmId id, PrivateData fromPeer, int peerMaxReadsOut, int peerMaxReadsIn);

    /** A request for this listener was refused without asking. */
    void refused(ServiceAddress peer, Ending why);
}
