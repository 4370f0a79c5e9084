package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Opcode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The kinds of message that are cut into packets, each with its opcodes. */
enum Operation {
    SEND(Opcode.RC_SEND_FIRST, Opcode.RC_SEND_MIDDLE, Opcode.RC_SEND_LAST, Opcode.RC_SEND_ONLY),
    WRITE(Opcode.RC_WRITE_FIRST, Opcode.RC_WRITE_MIDDLE, Opcode.RC_WRITE_LAST, Opcode.RC_WRITE_ONLY),
    READ_RESPONSE(
            Opcode.RC_READ_RESPONSE_FIRST,
            Opcode.RC_READ_RESPONSE_MIDDLE,
            Opcode.RC_READ_RESPONSE_LAST,
            Opcode.RC_READ_RESPONSE_ONLY);

    @SuppressWarnings("ImmutableEnumChecker") // The list and the opcodes are immutable.
    private final List<Opcode> opcodes;

    Operation(Opcode first, Opcode middle, Opcode last, Opcode only) {
        opcodes = List.of(first, middle, last, only);
    }

    static @Nullable Operation of(Opcode opcode) {
        for (Operation operation : values()) {
            if (operation.opcodes.contains(opcode)) {
                return operation;
            }
        }
        return null;
    }

    Opcode opcode(int packet, int packets) {
        if (packet == packets - 1) {
            return opcodes.get(packet == 0 ? 3 : 2);
        }
        return opcodes.get(packet == 0 ? 0 : 1);
    }
}
