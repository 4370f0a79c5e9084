package io.rocecm.benchmarks;

import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.UdpTransport;
import io.rocecm.transport.internal.ForwardingTransport;
import java.io.IOException;
import java.util.SplittableRandom;

/** The UDP transport, losing a share of what it is given to send. */
final class LossyTransport extends ForwardingTransport {
    private final SplittableRandom random = new SplittableRandom();
    private final double loss;

    LossyTransport(double loss) throws IOException {
        super(UdpTransport.open());
        this.loss = loss;
    }

    @Override
    public void send(Frame frame) {
        if (random.nextDouble() >= loss) {
            super.send(frame);
        }
    }
}
