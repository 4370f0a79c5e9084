package io.rocecm.tools.demo;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.host.Recording;
import io.rocecm.host.rping.Rping;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm demo}. It runs on a simulated network, so it opens no socket. */
@Command(name = "demo", description = "Connect two ERNIC models in one process, ping, and draw what happens.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DemoCommand implements Callable<Integer> {
    private static final InetAddress CLIENT = ServiceAddress.parseHost("192.0.2.1");
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    private static final Duration LATENCY = Duration.ofNanos(50_000);
    private static final int PING_BYTES = 64;

    @ParentCommand
    private CommandContext rocecm;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Record the frames.")
    private @Nullable Path pcap;

    @Option(
            names = "--trace-regs",
            description = "Show every register write, not only those that the handshake decides.")
    private boolean traceRegisters;

    @Option(names = "--json", description = "Print JSON Lines.")
    private boolean json;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);

    @Override
    public Integer call() throws IOException {
        Instant start = Instant.now();
        InstantSource clock = () -> start.plusNanos(loop.nanoTime());
        DemoView view = json
                ? new DemoEvents(rocecm.console, clock)
                : new Ladder(rocecm.console, CLIENT, SERVER, traceRegisters);
        try (Recording recording = Recording.offline(pcap, rocecm)) {
            network.intercept(frame -> {
                recording.add(clock.instant(), frame);
                view.frame(frame.ip().source().equals(CLIENT) ? DemoView.Party.CLIENT : DemoView.Party.SERVER, frame);
                loop.schedule(LATENCY, () -> network.deliver(frame));
            });
            view.begin();
            play(view);
            view.end();
        }
        return Exit.DONE;
    }

    private void play(DemoView view) throws IOException {
        try (Endpoint server = open(SERVER.host(), 8, DemoView.Party.SERVER, view);
                Endpoint client = open(CLIENT, 2, DemoView.Party.CLIENT, view)) {
            CompletableFuture<ConnectionRequest> requested = new CompletableFuture<>();
            server.listen(SERVER, requested::complete);

            CompletableFuture<Connection> connecting = client.connect(SERVER, saying("hello"));
            CompletableFuture<Connection> accepting = loop.join(requested).accept(saying("welcome"));
            Connection clientEnd = loop.join(connecting);
            view.established(DemoView.Party.CLIENT, clientEnd);
            Connection serverEnd = loop.join(accepting);
            view.established(DemoView.Party.SERVER, serverEnd);

            view.pinged(ping(clientEnd, serverEnd));

            clientEnd.close();
            view.disconnected(DemoView.Party.SERVER, serverEnd, loop.join(serverEnd.ended()));
            view.disconnected(DemoView.Party.CLIENT, clientEnd, loop.join(clientEnd.ended()));
        }
    }

    private byte[] ping(Connection clientEnd, Connection serverEnd) {
        try (Rping.Client client = new Rping.Client(clientEnd, PING_BYTES);
                Rping.Server server = new Rping.Server(serverEnd, PING_BYTES)) {
            return loop.join(
                    client.ping(Rping.pattern(0, PING_BYTES)).thenCombine(server.answer(), (back, read) -> back));
        }
    }

    /** The two ends start at different QPNs, so that a reader can tell whose is whose. */
    private Endpoint open(InetAddress address, int firstQpn, DemoView.Party party, DemoView view) throws IOException {
        ErnicModel model = ErnicModel.create(Generation.V3);
        Ernic device = Ernic.builder(model.registers())
                .dma(model.dma())
                .qpns(firstQpn, 15)
                .trace(write -> view.register(party, write))
                .open();
        return RoceEndpoint.builder(model.share(network.attach(address)))
                .device(device)
                .open();
    }

    private static ConnectionOptions saying(String text) {
        return ConnectionOptions.builder()
                .privateData(text.getBytes(StandardCharsets.US_ASCII))
                .build();
    }
}
