package io.rocecm.codec;

/**
 * Why bytes were refused, and where.
 *
 * @param reason the kind of fault, fit for counting
 * @param layer the header or message, such as {@code UDP}
 * @param field the field at fault
 * @param offset where that field starts, in bytes from the first byte given to the decoder
 * @param value what the field held; for {@link Reason#TRUNCATED}, how many bytes of the layer there were
 */
public record DecodeError(Reason reason, String layer, String field, int offset, long value) {
    /** The kinds of fault. */
    public enum Reason {
        /** The bytes end before the layer does. */
        TRUNCATED("truncated"),
        /** Other traffic: not IP, not UDP or not to port 4791. */
        NOT_ROCE("not RoCEv2"),
        /** Part of an IPv4 datagram. RoCE is never fragmented. */
        FRAGMENT("fragmented"),
        /** A length that contradicts another, or what the packet must hold. */
        BAD_LENGTH("bad length"),
        /** A version whose layout is unknown. */
        BAD_VERSION("unknown version"),
        /** The invariant CRC does not match. */
        BAD_ICRC("bad ICRC"),
        /** The packet is not a datagram, so it cannot hold a MAD. */
        NOT_MAD("not a MAD");

        private final String text;

        Reason(String text) {
            this.text = text;
        }

        /** The reason in words. */
        public String text() {
            return text;
        }
    }

    /** An error in {@code field} of the header that starts at {@code headerOffset}. */
    public static DecodeError at(Reason reason, Field field, int headerOffset, long value) {
        return new DecodeError(reason, field.layer(), field.name(), headerOffset + field.offset(), value);
    }

    @Override
    public String toString() {
        String place = reason.text() + ": " + layer + " " + field + " at offset " + offset;
        return reason == Reason.TRUNCATED
                ? place + " is cut off (" + layer + " ends after " + value + " bytes)"
                : place + " is " + value + " (0x" + Long.toHexString(value) + ")";
    }
}
