package io.rocecm.iwarp.codec;

/** What a reader has made of the bytes so far. Bad bytes are a result, never an exception. */
public sealed interface Parsed<T> {
    /** A whole value. The bytes behind it have not been touched. */
    record Complete<T>(T value) implements Parsed<T> {}

    /** Every byte was taken, and more are needed. */
    record Incomplete<T>() implements Parsed<T> {}

    /**
     * The bytes break the format.
     *
     * @param text one line for people, with the value that was found
     */
    record Malformed<T>(Fault fault, String text) implements Parsed<T> {}

    /** Which rule of the format is broken. */
    enum Fault {
        /** The stream does not open with the key of the expected frame. */
        WRONG_KEY,
        /** A length is above its limit, or too small for the headers that it must cover. */
        BAD_LENGTH,
        BAD_CRC,
        /** A marker does not point at the start of its FPDU. */
        BAD_MARKER
    }
}
