package io.rocecm.transport.internal;

import io.rocecm.api.Route;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Passes every call on to another transport, so that a wrapper states only what it changes. */
public abstract class ForwardingTransport implements Transport {
    private final Transport inner;

    protected ForwardingTransport(Transport inner) {
        this.inner = inner;
    }

    @Override
    public Loop loop() {
        return inner.loop();
    }

    @Override
    public void start(Receiver receiver) {
        inner.start(receiver);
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
    public int vlanPriority(InetAddress local, int trafficClass) {
        return inner.vlanPriority(local, trafficClass);
    }

    @Override
    public int sourcePort() {
        return inner.sourcePort();
    }

    @Override
    public void close() {
        inner.close();
    }

    @Override
    public Optional<String> blockage() {
        return inner.blockage();
    }
}
