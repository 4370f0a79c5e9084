package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;

/** A packet that is no CM message: a request for a data queue pair, a response, or a congestion notice. */
record TransportPacket(Frame frame) implements Packet {
    /** The peer's application may send requests whenever it likes, but a response needs a request of ours. */
    boolean isResponse() {
        return frame.opcode().isResponse();
    }

    boolean is(DataType type) {
        return DataType.of(frame).filter(type::equals).isPresent();
    }

    int destinationQp() {
        return frame.bth().destinationQp();
    }

    @Override
    public String title() {
        return frame.aeth()
                .filter(aeth -> frame.opcode().equals(Opcode.RC_ACKNOWLEDGE))
                .map(aeth -> aeth.kind() == Aeth.Kind.ACK
                        ? "ACK"
                        : "NAK with syndrome " + Aeth.SYNDROME.show(aeth.toBytes(), 0))
                .orElseGet(() -> "packet of type " + frame.opcode());
    }

    @Override
    public String toString() {
        return title() + " destinationQp=" + destinationQp() + " psn="
                + frame.bth().psn()
                + frame.reth()
                        .map(reth -> " address=0x%x key=0x%x length=%s"
                                .formatted(
                                        reth.virtualAddress(),
                                        reth.remoteKey(),
                                        Integer.toUnsignedString(reth.length())))
                        .orElse("")
                + frame.aeth().map(aeth -> " msn=" + aeth.msn()).orElse("")
                + (frame.payloadLength() > 0 ? " payload=" + frame.payloadLength() : "")
                + (frame.hasValidIcrc() ? "" : " icrc=bad");
    }
}
