package io.rocecm.ernic.map;

import java.util.Map;

/** One register as traces and dumps print it. */
public final class RegisterLine {
    private RegisterLine() {}

    public static String of(String owner, String register, int offset, int value, Map<String, Integer> fields) {
        String meaning = Field.describe(Register.valueOf(register), fields);
        return "%-7s %-17s @0x%06x = 0x%08x  %s"
                .formatted(owner, register, offset, value, meaning)
                .stripTrailing();
    }
}
