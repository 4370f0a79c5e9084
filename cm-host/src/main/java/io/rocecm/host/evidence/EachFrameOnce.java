package io.rocecm.host.evidence;

import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.Set;

/**
 * Passes on a frame that an endpoint sends to itself, as between two clients of one daemon, only when it leaves. In a
 * capture its arrival would look like a retransmission. Confined to the loop.
 */
public final class EachFrameOnce implements FrameTap {
    private final FrameTap capture;
    private final Set<InetAddress> ownAddresses = new HashSet<>();

    public EachFrameOnce(FrameTap capture) {
        this.capture = capture;
    }

    @Override
    public void onFrame(Direction direction, Frame frame) {
        if (direction == Direction.SENT) {
            ownAddresses.add(frame.source());
        }
        if (direction == Direction.SENT || !ownAddresses.contains(frame.source())) {
            capture.onFrame(direction, frame);
        }
    }
}
