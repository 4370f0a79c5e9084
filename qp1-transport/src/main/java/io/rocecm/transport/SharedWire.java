package io.rocecm.transport;

import io.rocecm.api.Route;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One transport as two, since an address has only one port 4791: frames for QP1 go to an endpoint, and the rest to a
 * device model. Both run on the transport's loop and receive on every address that either has bound. The transport is
 * closed once both are.
 */
public final class SharedWire {
    private final Transport wire;
    private final Side cm = new Side();
    private final Side data = new Side();
    private boolean started;

    public SharedWire(Transport wire) {
        this.wire = wire;
    }

    /** For the endpoint. It also hears of whatever could not be decoded or sent. */
    public Transport cm() {
        return cm;
    }

    /** For the model's Ethernet port. */
    public Transport data() {
        return data;
    }

    private Transport.Receiver receiverOf(Frame frame) {
        return (frame.bth().destinationQp() == Bth.CM_QP ? cm : data).listening();
    }

    private final class Splitter implements Transport.Receiver {
        @Override
        public void received(Frame frame) {
            receiverOf(frame).received(frame);
        }

        @Override
        public void sent(Frame frame) {
            receiverOf(frame).sent(frame);
        }

        @Override
        public void undecodable(DecodeError error) {
            cm.listening().undecodable(error);
        }

        @Override
        public void sendFailed() {
            cm.listening().sendFailed();
        }
    }

    private final class Side implements Transport {
        private static final Receiver NOBODY = frame -> {};

        private Receiver receiver = NOBODY;
        private volatile boolean closed;

        Receiver listening() {
            return closed ? NOBODY : receiver;
        }

        @Override
        public void start(Receiver frames) {
            receiver = frames;
            if (!started) {
                started = true;
                wire.start(new Splitter());
            }
        }

        @Override
        public void send(Frame frame) {
            if (closed) {
                receiver.sendFailed();
            } else {
                wire.send(frame);
            }
        }

        @Override
        public void close() {
            boolean last;
            synchronized (SharedWire.this) {
                boolean wasOpen = !closed;
                closed = true;
                last = wasOpen && cm.closed && data.closed;
            }
            if (last) {
                wire.close();
            }
        }

        @Override
        public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
            return wire.route(from, peer);
        }

        @Override
        public List<Link> bind(InetAddress local) throws IOException {
            return wire.bind(local);
        }

        @Override
        public int sourcePort() {
            return wire.sourcePort();
        }

        @Override
        public Loop loop() {
            return wire.loop();
        }
    }
}
