package io.rocecm.interop;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.RawTransport;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Connects through a model's QP1 again and again, and prints its events as {@code rocecm --json} would. */
final class Qp1Client {
    private Qp1Client() {}

    /** The arguments are the generation and the listener's address. */
    public static void main(String[] args) throws Exception {
        Generation generation = Generation.valueOf(args[0]);
        ErnicModel model = ErnicModel.create(generation);
        Ernic driver = Ernic.builder(model.registers())
                .generation(generation)
                .dma(model.dma())
                .qpns(Qp1IT.FIRST_QPN, Qp1IT.LAST_QPN)
                .qp1Depth(Qp1IT.DEPTH)
                .trace(write -> System.out.printf(
                        "{\"event\":\"register\",\"qpn\":%d,\"register\":\"%s\",\"value\":%d}%n",
                        write.qpn().orElse(0), write.register(), Integer.toUnsignedLong(write.value())))
                .open();
        ConnectionOptions options = ConnectionOptions.builder()
                .deviceOptions(ErnicOptions.builder()
                        .sendDepth(Qp1IT.DEPTH)
                        .receiveDepth(Qp1IT.DEPTH)
                        .build())
                .build();
        Transport wire = RawTransport.open("roce0");
        try (Endpoint endpoint = RoceEndpoint.builder(driver.qp1(model.plugInto(wire), wire.loop()))
                .device(driver)
                .open()) {
            for (int round = 0; round < Qp1IT.ROUNDS; round++) {
                CompletableFuture.allOf(Stream.generate(() -> endpoint.connect(ServiceAddress.parse(args[1]), options)
                                        .thenApply(Qp1Client::report)
                                        .thenCompose(Connection::ended))
                                .limit(Qp1IT.AT_ONCE)
                                .toArray(CompletableFuture[]::new))
                        .get();
            }
        } finally {
            model.unplug();
        }
        model.mistakes().forEach(System.err::println);
    }

    private static Connection report(Connection connection) {
        QueuePair agreed = connection.queuePair();
        System.out.printf(
                "{\"event\":\"established\",\"localQpn\":%d,\"remoteQpn\":%d,\"sendPsn\":%d,\"receivePsn\":%d,"
                        + "\"mtu\":%d,\"maxReadsOut\":%d,\"maxReadsIn\":%d}%n",
                agreed.localQpn(),
                agreed.remoteQpn(),
                agreed.sendPsn(),
                agreed.receivePsn(),
                agreed.mtu(),
                agreed.maxReadsOut(),
                agreed.maxReadsIn());
        return connection;
    }
}
