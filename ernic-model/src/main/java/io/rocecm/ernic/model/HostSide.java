package io.rocecm.ernic.model;

import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.Link;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.ForwardingTransport;

/** The host's share of a wire on which all packets but QP1's are steered to the model. */
final class HostSide extends ForwardingTransport {
    private final EthernetPort port;
    private final Runnable unplug;

    HostSide(Transport wire, EthernetPort port, Runnable unplug) {
        super(wire);
        this.port = port;
        this.unplug = unplug;
    }

    @Override
    public void start(Receiver host) {
        super.start(new Steering(host, port));
    }

    @Override
    public void close() {
        unplug.run();
    }

    private record Steering(Receiver host, Receiver model) implements Receiver {
        @Override
        public void received(Frame frame) {
            side(frame).received(frame);
        }

        @Override
        public void sent(Frame frame) {
            side(frame).sent(frame);
        }

        private Receiver side(Frame frame) {
            return frame.bth().destinationQp() == Bth.CM_QP ? host : model;
        }

        @Override
        public void linkChanged(Link link) {
            host.linkChanged(link);
        }

        @Override
        public void undecodable(DecodeError error) {
            host.undecodable(error);
        }

        @Override
        public void sendFailed() {
            host.sendFailed();
        }
    }
}
