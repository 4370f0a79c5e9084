package io.rocecm.fsm;

import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.Mtu;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * The questions that the state machine asks in the middle of a step. An answer must neither throw nor call the state
 * machine. All that it has to tell goes out as {@link Event}s.
 */
public interface Surroundings {
    long caGuid(InetAddress local);

    /** The largest path MTU that we take on this address. */
    Mtu mtu(InetAddress local);

    /** The VLAN priority that our own settings give this traffic class; 0 if they give none. */
    int vlanPriority(InetAddress local, int trafficClass);

    /** Null if the device has none free. */
    @Nullable
    QueuePairHandle reserveQueuePair(CmId id);
}
