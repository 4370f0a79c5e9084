package io.rocecm.capture.replay;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.time.Instant;
import java.util.List;

/**
 * What came of one captured connection. Immutable.
 *
 * @param number from 1, in the order of first appearance in the capture
 * @param time of its first frame in the capture
 * @param client as captured, for people
 * @param server as captured, with the port if the request is there
 * @param outcome how it went for our endpoint, in words
 * @param exchange what our endpoint received and sent; empty if the connection was skipped
 */
public record ReplayedConnection(
        long number,
        Instant time,
        String client,
        String server,
        String outcome,
        List<Step> exchange,
        List<Remark> remarks) {

    /** One CM frame, from its IP header on. Offline its time is on the capture's clock. */
    public record Step(Instant time, FrameTap.Direction direction, Frame frame) {
        public CmMessage message() {
            return frame.mad().orElseThrow().message();
        }
    }

    public ReplayedConnection {
        exchange = List.copyOf(exchange);
        remarks = List.copyOf(remarks);
    }

    /** Whether nothing could be replayed. A remark says why. */
    public boolean skipped() {
        return exchange.isEmpty() && remarks(Remark.Kind.DIFFERENCE).isEmpty();
    }

    /** The remarks of one kind, in the order of the capture. */
    public List<Remark> remarks(Remark.Kind kind) {
        return remarks.stream().filter(remark -> remark.kind() == kind).toList();
    }
}
