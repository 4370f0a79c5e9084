package io.rocecm.transport;

import io.rocecm.api.internal.Callbacks;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.internal.ForwardingTransport;

/** Shows a transport's frames to a tap. */
final class TappedTransport extends ForwardingTransport {
    private final FrameTap tap;
    private boolean tapFailed;

    TappedTransport(Transport inner, FrameTap tap) {
        super(inner);
        this.tap = tap;
    }

    @Override
    public void start(Receiver receiver) {
        super.start(new Receiver() {
            @Override
            public void received(Frame frame) {
                show(FrameTap.Direction.RECEIVED, frame);
                receiver.received(frame);
            }

            @Override
            public void sent(Frame frame) {
                show(FrameTap.Direction.SENT, frame);
                receiver.sent(frame);
            }

            @Override
            public void linkChanged(Link link) {
                receiver.linkChanged(link);
            }

            @Override
            public void undecodable(DecodeError error) {
                receiver.undecodable(error);
            }

            @Override
            public void sendFailed() {
                receiver.sendFailed();
            }
        });
    }

    private void show(FrameTap.Direction direction, Frame frame) {
        try {
            if (!tapFailed) {
                tap.onFrame(direction, frame);
            }
        } catch (RuntimeException e) {
            tapFailed = true;
            Callbacks.report("a frame tap failed, and is shown no more frames", e);
        }
    }
}
