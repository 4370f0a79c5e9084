package io.rocecm.ernic.model;

import io.rocecm.api.Route;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The host's share of a wire on which all packets but QP1's are steered to the model. */
record HostSide(Transport wire, EthernetPort port, Runnable unplug) implements Transport {
    @Override
    public void start(Receiver host) {
        wire.start(new Steering(host, port));
    }

    @Override
    public Loop loop() {
        return wire.loop();
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        return wire.bind(local);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return wire.route(from, peer);
    }

    @Override
    public void send(Frame frame) {
        wire.send(frame);
    }

    @Override
    public int sourcePort() {
        return wire.sourcePort();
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
        public void undecodable(DecodeError error) {
            host.undecodable(error);
        }

        @Override
        public void sendFailed() {
            host.sendFailed();
        }
    }
}
