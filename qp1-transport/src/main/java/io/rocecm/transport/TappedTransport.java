package io.rocecm.transport;

import io.rocecm.api.Route;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Shows a transport's frames to a tap. */
final class TappedTransport implements Transport {
    private final Transport inner;
    private final FrameTap tap;
    private boolean tapFailed;

    TappedTransport(Transport inner, FrameTap tap) {
        this.inner = inner;
        this.tap = tap;
    }

    @Override
    public void start(Receiver receiver) {
        inner.start(new Receiver() {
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

    @Override
    public Loop loop() {
        return inner.loop();
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        return inner.bind(local);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return inner.route(from, peer);
    }

    @Override
    public void send(Frame frame) {
        inner.send(frame);
    }

    @Override
    public int sourcePort() {
        return inner.sourcePort();
    }

    @Override
    public void close() {
        inner.close();
    }
}
