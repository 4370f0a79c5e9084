package io.rocecm.codec;

/** A field in which two values differ, and each side's value as it is shown to people. */
public record Difference(Field field, String left, String right) {
    @Override
    public String toString() {
        return field + ": " + left + " -> " + right;
    }
}
