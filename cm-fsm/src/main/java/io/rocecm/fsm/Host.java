package io.rocecm.fsm;

import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Frame;
import java.net.InetAddress;

/**
 * The world outside the state machine. Like {@link Owner}, {@link Acceptor} and {@link QueuePairHandle}, it is called in
 * the middle of a step, so it must neither throw nor call the state machine back before that step has returned.
 */
public interface Host {
    /** Sends a frame, which starts at its IP header. */
    void send(Frame frame);

    long caGuid(InetAddress local);

    /** The largest path MTU that we take on this address. */
    Mtu mtu(InetAddress local);
}
