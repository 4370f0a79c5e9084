package io.rocecm.interop;

import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Frame;
import io.rocecm.testkit.conform.Conformance;
import io.rocecm.testkit.conform.Result;
import io.rocecm.testkit.conform.RunAbortedException;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * {@code listener|client ADDR:PORT PATTERN}: runs the built-in scenarios whose names match, and gets everything from the peer
 * 1.3 s late. The delay is here because not every kernel has netem.
 */
public final class DelayedTester {
    private static final Duration DELAY = Duration.ofMillis(1300);

    private DelayedTester() {}

    public static void main(String[] arguments) throws IOException, RunAbortedException {
        Scenario.Peer peer = arguments[0].equals("client") ? Scenario.Peer.CLIENT : Scenario.Peer.LISTENER;
        ServiceAddress address = ServiceAddress.parse(arguments[1]);
        Conformance.Builder builder = Conformance.builder(new Delayed(UdpTransport.open()));
        try (Conformance tester =
                peer == Scenario.Peer.CLIENT ? builder.testClient(address) : builder.testListener(address)) {
            for (Scenario scenario : Scenario.builtIn()) {
                if (scenario.peer() == peer && scenario.name().matches(arguments[2])) {
                    Result result = tester.run(scenario);
                    System.out.println((result.verdict() + " " + scenario + " " + result.message()).strip());
                }
            }
        }
    }

    private record Delayed(Transport wire) implements Transport {
        @Override
        public void start(Receiver receiver) {
            wire.start(frame -> loop().schedule(DELAY, () -> receiver.received(frame)));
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
        public CompletionStage<Route> route(InetAddress from, InetAddress peer) {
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
            wire.close();
        }
    }
}
