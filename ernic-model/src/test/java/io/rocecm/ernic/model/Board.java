package io.rocecm.ernic.model;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** A model with 8 queue pairs, its driver with rings of depth 8, and an endpoint on its QP1. */
final class Board implements AutoCloseable {
    final ErnicModel model;
    final Ernic driver;
    final Endpoint endpoint;
    final List<String> warnings = new CopyOnWriteArrayList<>();
    final List<CompletableFuture<Connection>> accepted = new CopyOnWriteArrayList<>();

    Board(ErnicModel model, Generation generation, Transport wire, UnaryOperator<Ernic.Builder> settings)
            throws IOException {
        this.model = model;
        Router router = model.plugInto(wire);
        driver = settings.apply(Ernic.builder(model.registers())
                        .generation(generation)
                        .dma(model.dma())
                        .qpns(2, 8)
                        .qp1Depth(8)
                        .warnings(warnings::add))
                .open();
        endpoint = RoceEndpoint.builder(driver.qp1(router, wire.loop()))
                .device(driver)
                .open();
    }

    static ErnicModel.Builder model(Generation generation) {
        return ErnicModel.builder(generation).queuePairs(8);
    }

    static InetAddress host(String address) {
        return ServiceAddress.parse(address).host();
    }

    void listen(String address) throws IOException {
        endpoint.listen(ServiceAddress.parse(address), request -> accepted.add(request.accept()));
    }

    CompletableFuture<Connection> connect(String address) {
        return endpoint.connect(ServiceAddress.parse(address));
    }

    @Override
    public void close() {
        endpoint.close();
        model.unplug();
    }
}
