package io.rocecm.benchmarks;

import io.rocecm.api.Route;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The UDP transport, losing a share of what it is given to send. */
final class LossyTransport implements Transport {
    private final Transport inner = UdpTransport.open();
    private final SplittableRandom random = new SplittableRandom();
    private final double loss;

    LossyTransport(double loss) throws IOException {
        this.loss = loss;
    }

    @Override
    public void send(Frame frame) {
        if (random.nextDouble() >= loss) {
            inner.send(frame);
        }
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
    public int sourcePort() {
        return inner.sourcePort();
    }

    @Override
    public void close() {
        inner.close();
    }
}
