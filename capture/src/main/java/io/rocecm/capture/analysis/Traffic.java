package io.rocecm.capture.analysis;

/**
 * The totals of a capture's RoCE and InfiniBand data. Immutable.
 *
 * @param resentPackets requests and READ responses that were sent again
 */
public record Traffic(long flows, long resentPackets, long congestionNotices) {}
