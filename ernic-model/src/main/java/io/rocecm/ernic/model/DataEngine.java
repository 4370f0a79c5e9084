package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/** The data queue pairs. Each that is enabled is a reliable connection, with a requester and a responder. */
final class DataEngine implements Engine {
    private final Chip chip;
    private final EthernetPort port;
    private final Map<Integer, ReliableConnection> connections = new HashMap<>();

    DataEngine(Chip chip, EthernetPort port) {
        this.chip = chip;
        this.port = port;
    }

    @Override
    public void switched(Registers queuePair) {
        ReliableConnection old = connections.remove(queuePair.index());
        if (old != null) {
            old.close();
        }
    }

    @Override
    public void doorbell(Registers queuePair) {
        if (queuePair.isSet(Field.ENABLE)) {
            connection(queuePair).doorbell();
        }
    }

    @Override
    public void received(Registers queuePair, Frame frame) {
        connection(queuePair).received(frame);
    }

    @Override
    public boolean isDrained(Registers queuePair) {
        int depth = queuePair.get(Field.SQ_DEPTH);
        return RingIndex.pending(queuePair.get(Field.SQ_PRODUCER), queuePair.get(Field.CQ_HEAD), depth) == 0;
    }

    OptionalInt receivedLength(int qpn, long number) {
        ReliableConnection connection = connections.get(qpn);
        return connection == null ? OptionalInt.empty() : connection.receivedLengths.of(number);
    }

    private ReliableConnection connection(Registers queuePair) {
        return connections.computeIfAbsent(queuePair.index(), qpn -> new ReliableConnection(chip, port, queuePair));
    }
}
