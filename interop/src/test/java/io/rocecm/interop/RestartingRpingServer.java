package io.rocecm.interop;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * Answers pings on a model that stays up, with a new endpoint and driver for each of a ping's six steps. Its arguments are
 * ADDR:PORT, a journal and the number of pings.
 */
final class RestartingRpingServer {
    private static final int PING_BYTES = 64;
    private static final byte[] GO_AHEAD = new byte[16];

    private final ErnicModel model = ErnicModel.create(Generation.V3);
    private final Transport wire = UdpTransport.open();
    private final Router router = model.plugInto(wire);
    private final Path journal;
    private Ernic driver;
    private Endpoint endpoint;
    private int restarts;

    private RestartingRpingServer(Path journal) throws IOException {
        this.journal = journal;
        start();
    }

    public static void main(String[] arguments) throws IOException {
        RestartingRpingServer server = new RestartingRpingServer(Path.of(arguments[1]));
        try {
            server.serve(ServiceAddress.parse(arguments[0]), Integer.parseInt(arguments[2]));
        } finally {
            server.endpoint.close();
            server.model.unplug();
        }
    }

    private void serve(ServiceAddress address, int pings) throws IOException {
        CompletableFuture<ConnectionRequest> request = new CompletableFuture<>();
        endpoint.listen(address, request::complete);
        System.out.println("listening");
        Connection connection = request.join().accept().join();
        DataPath.of(connection).register(PING_BYTES, MemoryRegion.Access.LOCAL);
        for (int i = 0; i < pings; i++) {
            ByteBuffer source = ByteBuffer.wrap(DataPath.of(restart()).receive().join());
            DataPath.of(restart())
                    .read(buffer(), 0, PING_BYTES, source.getLong(), source.getInt())
                    .join();
            DataPath.of(restart()).send(GO_AHEAD).join();
            ByteBuffer sink = ByteBuffer.wrap(DataPath.of(restart()).receive().join());
            DataPath.of(restart())
                    .write(buffer(), 0, PING_BYTES, sink.getLong(), sink.getInt())
                    .join();
            connection = restart();
            // After the last ping the client may leave before its ACK.
            DataPath.of(connection)
                    .send(GO_AHEAD)
                    .exceptionally(flushed -> null)
                    .join();
        }
        System.out.println(restarts + " restarts, " + connection.ended().join().reason() + ", " + model.mistakes());
    }

    private MemoryRegion buffer() {
        return driver.adoptedRegions().get(0);
    }

    private Connection restart() throws IOException {
        endpoint.detach();
        start();
        restarts++;
        return endpoint.connections().get(0);
    }

    private void start() throws IOException {
        driver =
                Ernic.builder(model.registers()).dma(model.dma()).adopting(true).open();
        endpoint = RoceEndpoint.builder(driver.qp1(router, wire.loop()))
                .device(driver)
                .journal(journal)
                .open();
    }
}
