package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;
import java.util.Optional;
import java.util.stream.Stream;

/** What a step can send to a data queue pair, or expect from one. A SEND, a WRITE and a RESPONSE may take several packets. */
enum DataType {
    SEND(Opcode.RC_SEND_ONLY),
    WRITE(Opcode.RC_WRITE_ONLY),
    READ(Opcode.RC_READ_REQUEST),
    FETCH_ADD(Opcode.RC_FETCH_ADD),
    COMPARE_SWAP(Opcode.RC_COMPARE_SWAP),
    RESPONSE(Opcode.RC_READ_RESPONSE_ONLY),
    ACK(Opcode.RC_ACKNOWLEDGE),
    NAK(Opcode.RC_ACKNOWLEDGE),
    RNR(Opcode.RC_ACKNOWLEDGE),
    ATOMIC_ACK(Opcode.RC_ATOMIC_ACKNOWLEDGE),
    CNP(Opcode.CNP);

    @SuppressWarnings("ImmutableEnumChecker") // An opcode is immutable.
    private final Opcode only;

    DataType(Opcode only) {
        this.only = only;
    }

    static Optional<DataType> named(String word) {
        return Stream.of(values())
                .filter(type -> type.name().equalsIgnoreCase(word))
                .findFirst();
    }

    /** Empty for a packet of another transport, or with an unknown opcode. */
    static Optional<DataType> of(Frame frame) {
        if (!frame.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            return Stream.of(values())
                    .filter(type -> type.includes(frame.opcode()))
                    .findFirst();
        }
        return Optional.of(
                switch (frame.aeth().orElseThrow().kind()) {
                    case ACK -> ACK;
                    case RNR_NAK -> RNR;
                    default -> NAK;
                });
    }

    private boolean includes(Opcode opcode) {
        String family = only.toString().replace("ONLY", "");
        return isCut() ? opcode.toString().startsWith(family) : opcode.equals(only);
    }

    boolean isResponse() {
        return only.isResponse();
    }

    boolean isRequest() {
        return !isResponse() && this != CNP;
    }

    /** Whether it has a payload, which is cut at the MTU. */
    boolean isCut() {
        return this == SEND || this == WRITE || this == RESPONSE;
    }

    boolean mayCarry(ExtensionHeader header) {
        return only.carries(header)
                || (header == ExtensionHeader.IMMEDIATE && (this == SEND || this == WRITE))
                || (header == ExtensionHeader.IETH && this == SEND);
    }

    /** The opcode of one of a message's packets, without immediate data. */
    Opcode opcode(int index, int packets) {
        if (packets == 1 || !isCut()) {
            return only;
        }
        Opcode first = this == SEND
                ? Opcode.RC_SEND_FIRST
                : this == WRITE ? Opcode.RC_WRITE_FIRST : Opcode.RC_READ_RESPONSE_FIRST;
        return Opcode.of(first.code() + (index == 0 ? 0 : index < packets - 1 ? 1 : 2));
    }
}
