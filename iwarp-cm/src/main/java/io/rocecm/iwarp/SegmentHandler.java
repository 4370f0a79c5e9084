package io.rocecm.iwarp;

import io.rocecm.iwarp.codec.Segment;

/**
 * Takes what arrives on an endpoint's established connections. Placing the data, and answering Reads, is its job. It
 * runs on the endpoint's callback executor, for several connections at once.
 */
@FunctionalInterface
public interface SegmentHandler {
    /**
     * Takes a segment whose framing, versions, opcode and numbering have been checked. One connection's segments come in
     * order and one at a time, and that connection is not read meanwhile. If this throws, the connection is Terminated.
     * Segments that arrived together with a Terminate or a fault are still delivered, perhaps after the ending is told.
     *
     * <p>A Read Request comes only when there is room for its response, so one that is sent from here is never refused.
     * While a request waits for that, only Read Responses go past it.
     */
    void onSegment(IwarpConnection connection, Segment segment) throws Exception;
}
