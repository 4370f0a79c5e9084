package io.rocecm.interop;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.FrameTap;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Scanner;

/**
 * An application of the library, for what the command cannot do: hold many connections, outlive one, or show register
 * writes and frames in their true order. It obeys {@code listen ADDR:PORT}, {@code connect ADDR:PORT} and
 * {@code disconnect} on standard input, and prints JSON events.
 */
final class LibraryPeer {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ConnectionOptions OPTIONS = ConnectionOptions.builder()
            .responseTimeout(Duration.ofSeconds(1))
            .retryCount(5)
            .rnrRetryCount(3)
            .build();

    private LibraryPeer() {}

    public static void main(String[] arguments) throws IOException {
        ErnicModel model = ErnicModel.create(Generation.V3);
        Ernic device = Ernic.builder(model.registers())
                .dma(model.dma())
                .trace(LibraryPeer::onWrite)
                .open();
        try (Endpoint endpoint = RoceEndpoint.builder(UdpTransport.open().tappedBy(LibraryPeer::onFrame))
                        .device(device)
                        .open();
                Scanner input = new Scanner(System.in, StandardCharsets.UTF_8)) {
            while (input.hasNextLine()) {
                obey(endpoint, input.nextLine().split(" "));
            }
        }
    }

    private static void obey(Endpoint endpoint, String[] words) throws IOException {
        switch (words[0]) {
            case "listen" -> {
                endpoint.listen(
                        ServiceAddress.parse(words[1]),
                        request -> request.accept(OPTIONS).whenComplete(LibraryPeer::onOutcome));
                print(event("listening"));
            }
            case "connect" ->
                endpoint.connect(ServiceAddress.parse(words[1]), OPTIONS).whenComplete(LibraryPeer::onOutcome);
            case "disconnect" -> endpoint.connections().forEach(Connection::close);
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    private static void onOutcome(Connection connection, Throwable failure) {
        if (failure != null) {
            print(event("failed").put("text", failure.toString()));
            return;
        }
        ObjectNode queuePair = JSON.valueToTree(connection.queuePair());
        print(event("established").put("connection", connection.number()).setAll(queuePair));
        connection
                .ended()
                .thenAccept(ending -> print(event("ended")
                        .put("connection", connection.number())
                        .put("reason", ending.reason().name())));
    }

    private static void onWrite(RegisterWrite write) {
        write.qpn()
                .ifPresent(qpn -> print(event("register")
                        .put("qpn", qpn)
                        .put("register", write.register())
                        .set("fields", JSON.valueToTree(write.fields()))));
    }

    private static void onFrame(FrameTap.Direction direction, Frame frame) {
        print(event(direction == FrameTap.Direction.SENT ? "sent" : "received")
                .put("message", frame.mad().orElseThrow().message().type().name()));
    }

    private static ObjectNode event(String name) {
        return JSON.createObjectNode().put("event", name);
    }

    private static void print(ObjectNode event) {
        System.out.println(event);
    }
}
