package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;

/** The answer to one READ request. It leaves in bursts, so that a request to go back can cut it short. */
final class ReadResponse {
    /** The model's own choices: a burst fits a socket's buffer, and a pause outlasts a short wire's round trip. */
    static final long PAUSE_NANOS = 100_000;

    private static final int BURST_PACKETS = 32;

    final Frame request;

    private final ReliableConnection connection;
    private final int length;
    private final int packets;
    private int sent;

    ReadResponse(ReliableConnection connection, Frame request) {
        this.connection = connection;
        this.request = request;
        length = request.reth().orElseThrow().length();
        packets = connection.packetsFor(length);
    }

    /** Sends the next packets of what lies at this bus address, and returns whether they were the last. */
    boolean sendBurst(long address, Aeth aeth) {
        for (int end = Math.min(packets, sent + BURST_PACKETS); sent < end; sent++) {
            int offset = sent * connection.mtu();
            Opcode opcode = Operation.READ_RESPONSE.opcode(sent, packets);
            FrameBuilder packet = connection
                    .packet(opcode, nextPsn(), false)
                    .payload(
                            connection.chip.memory.read(address + offset, Math.min(connection.mtu(), length - offset)));
            connection.send(opcode.equals(Opcode.RC_READ_RESPONSE_MIDDLE) ? packet : packet.aeth(aeth));
        }
        return sent == packets;
    }

    int nextPsn() {
        return Psn.wrap((long) request.bth().psn() + sent);
    }

    /** Whether the peer has gone back to a READ that is no later than this one, and so will ask for the rest again. */
    boolean isReplacedBy(Frame later) {
        return later.opcode().equals(Opcode.RC_READ_REQUEST)
                && Psn.ahead(later.bth().psn(), request.bth().psn()) < packets;
    }
}
