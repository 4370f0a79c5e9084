package io.rocecm.host;

import io.rocecm.api.Connection;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.ernic.model.internal.SendLengths;
import java.util.Arrays;
import java.util.function.Consumer;

/** Sends each SEND of one connection back. A peer that takes no echoes is held back by the receive ring. */
@SuppressWarnings("FutureReturnValueIgnored") // A transfer fails only as its connection ends, which is reported.
final class Echo {
    private static final int MOST_UNANSWERED = 8;

    private final Connection connection;
    private final DataPath data;
    private final SendLengths lengths;
    private final Consumer<String> warnings;
    private final int window;
    private long received;
    private int unanswered;

    Echo(Connection connection, ErnicModel model, Consumer<String> warnings) {
        this.connection = connection;
        lengths = SendLengths.of(model);
        this.warnings = warnings;
        data = DataPath.of(connection);
        window = Math.min(MOST_UNANSWERED, data.capacity());
    }

    void awaitMessage() {
        data.receive().thenAccept(this::sendBack);
    }

    private synchronized void sendBack(byte[] slot) {
        lengths.receivedLength(connection.queuePair().localQpn(), received++).ifPresent(length -> {
            try {
                send(Arrays.copyOf(slot, length));
            } catch (IllegalStateException noMemory) {
                warnings.accept("cannot echo to " + connection.peer() + ": " + noMemory.getMessage());
                connection.close();
            }
        });
    }

    private void send(byte[] message) {
        boolean roomForMore = ++unanswered < window;
        data.send(message).thenRun(this::answered);
        if (roomForMore) {
            awaitMessage();
        }
    }

    private synchronized void answered() {
        if (unanswered-- == window) {
            awaitMessage();
        }
    }
}
