package io.rocecm.ernic;

import io.rocecm.ernic.map.RegisterLine;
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
        return RegisterLine.of(qpn.isPresent() ? "QP " + qpn.getAsInt() : "global", register, offset, value, fields);
    }
}
