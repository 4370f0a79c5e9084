package io.rocecm.ernic.model;

import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.Syndrome;
import java.time.Duration;
import java.util.OptionalInt;

/** One use of a data queue pair: what its two halves share. All that it knows of the peer is in its registers. */
final class ReliableConnection {
    /** V3 and V4 move RDMA data only in whole words of their data path. */
    static final int WORD_BYTES = 64;

    private static final int ECN_BITS = 2;
    /** A P_Key without its membership bit. That the device checks it is inferred. */
    private static final int PARTITION = 0x7FFF;

    final Chip chip;
    final Registers queuePair;
    final DeviceRings rings;
    final ReceivedLengths receivedLengths;

    private final EthernetPort port;
    private final Requester requester;
    private final Responder responder;
    private boolean closed;

    ReliableConnection(Chip chip, EthernetPort port, Registers queuePair) {
        this.chip = chip;
        this.port = port;
        this.queuePair = queuePair;
        rings = new DeviceRings(chip, queuePair);
        receivedLengths = new ReceivedLengths(queuePair.get(Field.RQ_DEPTH));
        requester = new Requester(this);
        responder = new Responder(this);
    }

    void doorbell() {
        rings.followConsumer();
        if (queuePair.isSet(Field.FATAL)) {
            requester.flush();
        } else {
            port.onWire(() -> ifRunning(requester::proceed));
        }
    }

    void received(Frame frame) {
        if ((frame.bth().partitionKey() & PARTITION) != (queuePair.get(Field.PKEY) & PARTITION)) {
            drop("wrong-partition");
        } else if (frame.opcode().isResponse()) {
            requester.received(frame);
        } else {
            responder.received(frame);
        }
    }

    void close() {
        closed = true;
        port.onWire(requester::stopTimer);
    }

    /** On the wire's loop. Returns what cancels it. */
    Runnable after(long nanos, Runnable task) {
        return port.schedule(Duration.ofNanos(nanos), () -> ifRunning(task));
    }

    private void ifRunning(Runnable task) {
        if (!closed && chip.isRunning(queuePair.index())) {
            task.run();
        }
    }

    int mtu() {
        return Field.UNIT_BYTES << Math.min(queuePair.get(Field.MTU), 4);
    }

    int packetsFor(int bytes) {
        return Math.max(1, (bytes + mtu() - 1) / mtu());
    }

    FrameBuilder packet(Opcode opcode, long psn, boolean ackRequest) {
        return Frame.builder()
                .ethernet(
                        Mac.of(queuePair.ownMac().bits()),
                        Mac.of(queuePair.peerMac().bits()))
                .addresses(queuePair.ownAddress(queuePair.isSet(Field.IPV6)), queuePair.peerAddress())
                .trafficClass(queuePair.get(Field.TRAFFIC_CLASS) << ECN_BITS)
                .hopLimit(queuePair.get(Field.TTL))
                .sourcePort(queuePair.get(Field.UDP_SOURCE_PORT))
                .bth(Bth.builder()
                        .opcode(opcode)
                        .partitionKey(queuePair.get(Field.PKEY))
                        .destinationQp(queuePair.get(Field.PEER_QPN))
                        .ackRequest(ackRequest)
                        .psn(Psn.wrap(psn))
                        .build());
    }

    void send(FrameBuilder packet) {
        port.send(packet.build());
    }

    void drop(String reason) {
        port.drop(reason);
    }

    void notReady() {
        chip.raise(Field.RNR_INTERRUPT);
        port.logError(Syndrome.RECEIVE_QUEUE_FULL);
    }

    /** If the device is told that this is not fatal, the request just stays where it is, which is inferred. */
    void retriesSpent(OptionalInt code, String why) {
        if (!queuePair.isSet(Field.RETRIES_NOT_FATAL)) {
            fail(code, why);
        }
    }

    /** Counts STATQP's RNR count down, or returns false if it has run out. */
    boolean takeRnrRetry() {
        int left = queuePair.get(Field.CURRENT_RNR_RETRIES);
        queuePair.change(Field.CURRENT_RNR_RETRIES, Math.max(0, left - 1)).write();
        return left > 0;
    }

    /** When the device does this is not known. The model does on progress, and on enabling unless it is a recovery. */
    static void loadRnrCount(Registers queuePair) {
        queuePair
                .change(Field.CURRENT_RNR_RETRIES, queuePair.get(Field.RNR_RETRIES))
                .write();
    }

    /** @param code for the fatal-error queue, which gets no entry where the hardware's code is not known */
    void fail(OptionalInt code, String why) {
        code.ifPresent(known -> port.logError(ErrorBuffer.ofFatal(known)));
        chip.fail(queuePair.index(), code, why);
        requester.stopTimer();
        requester.flush();
    }
}
