package io.rocecm.iwarp.codec;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One named value of a frame or a header, for printing.
 *
 * @param value a {@link Boolean}, a {@link Long} that is never negative, or a {@link String}; bytes are lower-case hex
 * @param text the value for people
 */
public record FieldValue(String name, Object value, String text) {
    static FieldValue flag(String name, boolean set) {
        return new FieldValue(name, set, Boolean.toString(set));
    }

    static FieldValue number(String name, int unsigned) {
        return new FieldValue(name, Integer.toUnsignedLong(unsigned), Integer.toUnsignedString(unsigned));
    }

    static FieldValue hex(String name, int unsigned) {
        return new FieldValue(name, Integer.toUnsignedLong(unsigned), "0x" + Integer.toHexString(unsigned));
    }

    /** As text, because JSON readers round 64-bit numbers. */
    static FieldValue address(String name, long unsigned) {
        return words(name, "0x" + Long.toHexString(unsigned));
    }

    static FieldValue words(String name, String text) {
        return new FieldValue(name, text, text);
    }

    static String line(String title, List<FieldValue> fields) {
        return fields.stream().map(FieldValue::toString).collect(Collectors.joining(" ", title + " ", ""));
    }

    @Override
    public String toString() {
        return name + "=" + text;
    }
}
