package io.rocecm.ernic;

import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Register;
import java.util.Map;
import java.util.OptionalInt;

/**
 * One write that the driver has made. {@link #toString} is one line for people.
 *
 * @param qpn the queue pair whose block holds the register; nothing for the others
 * @param offset in bytes from the start of the window
 * @param value all 32 bits; see {@link Integer#toUnsignedLong}
 * @param fields by name, lowest bits first; empty if the register is one value, such as an address
 */
public record RegisterWrite(OptionalInt qpn, String register, int offset, int value, Map<String, Integer> fields) {
    @Override
    public String toString() {
        return line(qpn.isPresent() ? "QP " + qpn.getAsInt() : "global", register, offset, value, fields);
    }

    static String line(String owner, String register, int offset, int value, Map<String, Integer> fields) {
        String meaning = Field.describe(Register.valueOf(register), fields);
        return "%-7s %-17s @0x%06x = 0x%08x  %s"
                .formatted(owner, register, offset, value, meaning)
                .stripTrailing();
    }
}
