package io.rocecm.api;

/**
 * What the two ends agreed on, from our side: all that a queue pair is programmed with. In iWARP, TCP does the rest,
 * so only {@code localQpn}, the depths and the traffic class have a meaning there; the other values are 0.
 *
 * @param localQpn our queue pair's number, from {@link QueuePairPort.Reservation#qpn()}
 * @param remoteQpn the destination QP of our packets
 * @param sendPsn the PSN of our first request, which is the one that the <em>peer</em> advertised
 * @param receivePsn the PSN of the peer's first request, which is the one that <em>we</em> advertised
 * @param mtu the path MTU in bytes
 * @param maxReadsOut how many RDMA READs we may have outstanding
 * @param maxReadsIn how many RDMA READs we must be able to serve at once
 * @param retryCount how often we resend unacknowledged data, 0 to 7
 * @param rnrRetryCount how often we resend when the peer has no receive buffer; 7 is for ever
 * @param ackTimeoutExponent we wait 4.096 us times 2 to this power for an ACK
 * @param trafficClass the IP traffic class to send with: DSCP in the high six bits, ECN in the low two
 */
public record QueuePair(
        int localQpn,
        int remoteQpn,
        int sendPsn,
        int receivePsn,
        int mtu,
        int maxReadsOut,
        int maxReadsIn,
        int retryCount,
        int rnrRetryCount,
        int ackTimeoutExponent,
        int trafficClass) {}
