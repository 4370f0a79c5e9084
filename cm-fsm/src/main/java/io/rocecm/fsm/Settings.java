package io.rocecm.fsm;

import io.rocecm.api.internal.AllowList;
import java.time.Duration;

/**
 * What does not change during an endpoint's life. The three maxima cap times that a peer dictates.
 *
 * @param maxWait for the answer to one message; also how long a client waits for a free queue pair
 * @param maxTimewait for TIMEWAIT
 * @param maxMraWait for the wait that follows an MRA
 * @param decisionTimeout how long we keep a peer waiting after our own MRA
 * @param maxInFlight our REQs and DREQs that may be on their way to one peer at once
 * @param maxHalfOpenPerAddress handshakes that one address may leave unfinished
 * @param maxReads the device's ceiling on RDMA READs in each direction
 * @param maxUnansweredPerAddress queue pairs that our unanswered REQs to one address may hold
 * @param keepAlive the silence after which a peer is probed; zero is never
 * @param allowed who may connect to us
 * @param maxPerPeer connections that one address may have made to us, unfinished ones included
 * @param hashSecret keeps peers from filling one bucket of a table; no result depends on it
 */
public record Settings(
        Duration maxWait,
        Duration maxTimewait,
        Duration maxMraWait,
        Duration decisionTimeout,
        int maxInFlight,
        int maxHalfOpenPerAddress,
        int maxReads,
        int maxUnansweredPerAddress,
        Duration keepAlive,
        AllowList allowed,
        int maxPerPeer,
        long hashSecret) {}
