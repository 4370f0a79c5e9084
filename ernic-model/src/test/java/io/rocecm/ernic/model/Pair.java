package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.TransferException;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Two boards on a simulated network, and their latest connection. */
final class Pair {
    static final ServiceAddress SERVER = ServiceAddress.parse("10.0.0.2:7471");

    final SimulatedLoop loop = new SimulatedLoop();
    final MemoryNetwork network = new MemoryNetwork(loop);
    /** Every data packet that was sent. */
    final List<Frame> packets = new ArrayList<>();

    final Board client;
    final Board server;
    Consumer<Frame> dataWire = network::deliver;
    Predicate<Frame> cmLoss = frame -> false;
    ConnectionOptions options = ConnectionOptions.defaults();
    Connection clientEnd;
    Connection serverEnd;
    DataPath ours;
    DataPath theirs;

    Pair() throws IOException {
        this(Generation.V3, model -> model);
    }

    Pair(Generation generation, UnaryOperator<ErnicModel.Builder> habits) throws IOException {
        client = board(generation, habits, "10.0.0.1:1");
        server = board(generation, habits, SERVER.toString());
        server.endpoint.listen(SERVER, request -> server.accepted.add(request.accept(options)));
        network.intercept(frame -> {
            if (frame.bth().destinationQp() != Bth.CM_QP) {
                packets.add(frame);
                dataWire.accept(frame);
            } else if (!cmLoss.test(frame)) {
                network.deliver(frame);
            }
        });
    }

    /** QP1 waits for interrupts, so that any timer on the loop belongs to a connection. */
    private Board board(Generation generation, UnaryOperator<ErnicModel.Builder> habits, String address)
            throws IOException {
        ErnicModel model = habits.apply(Board.model(generation)).build();
        UnaryOperator<Ernic.Builder> settings = driver -> driver.interrupts(model.interrupts());
        return new Board(model, generation, network.attach(Board.host(address)), settings);
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    Pair with(ErnicOptions.Builder device) {
        options = options.toBuilder().deviceOptions(device.build()).build();
        return this;
    }

    Pair connect() {
        connectClient();
        return awaitServer();
    }

    void connectClient() {
        clientEnd = loop.join(client.endpoint.connect(SERVER, options));
        ours = DataPath.of(clientEnd);
    }

    Pair awaitServer() {
        serverEnd = loop.join(server.accepted.get(server.accepted.size() - 1));
        theirs = DataPath.of(serverEnd);
        return this;
    }

    /** Rewrites SQPSN and LSTRQREQ of V3's queue pair 2, under software override. */
    void startClientAt(int psn) {
        override(client.model.registers(), 0x2_0340, psn);
        override(server.model.registers(), 0x2_0344, 0x0200_0000 | (psn - 1));
    }

    private static void override(RegisterWindow registers, int offset, int value) {
        int configuration = registers.read(0x2_0004);
        registers.write(0x2_0004, configuration | 1);
        registers.write(offset, value);
        registers.write(0x2_0004, configuration);
    }

    TransferException failure(CompletableFuture<?> operation) {
        Throwable failure = loop.join(operation.handle((result, thrown) -> thrown));
        assertThat(failure).isInstanceOf(TransferException.class);
        return (TransferException) failure;
    }

    List<Integer> naks() {
        return packets.stream()
                .flatMap(packet -> packet.aeth().stream())
                .map(Aeth::syndrome)
                .filter(syndrome -> syndrome != Aeth.ACK)
                .toList();
    }

    void assertClean() {
        for (Board board : List.of(client, server)) {
            assertThat(board.model.mistakes()).isEmpty();
            assertThat(board.model.fatalErrors()).isEmpty();
            assertThat(board.warnings).isEmpty();
        }
    }
}
