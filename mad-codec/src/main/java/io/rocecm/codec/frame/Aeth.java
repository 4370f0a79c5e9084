package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The acknowledge extended transport header: an ACK or a NAK. */
public final class Aeth extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 4;

    /** The syndrome of an ACK that sets no credit limit. */
    public static final int ACK = 0x1F;

    /** The syndrome for "receiver not ready", to which a timer code of 0 to 31 is added. */
    public static final int RNR_NAK = 0x20;

    public static final int NAK_SEQUENCE_ERROR = 0x60;
    public static final int NAK_INVALID_REQUEST = 0x61;
    public static final int NAK_ACCESS_ERROR = 0x62;
    public static final int NAK_OPERATIONAL_ERROR = 0x63;

    private static final int DETAIL_MASK = 0x1F;

    private static final Layout.Builder FIELDS = Layout.builder("AETH", SIZE);
    public static final Field SYNDROME = FIELDS.bits("syndrome", 0, 0, 8, Format.HEX.explained(Aeth::describeSyndrome));
    public static final Field MSN = FIELDS.bits("msn", 1, 0, 24, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    /** What a syndrome says. */
    public enum Kind {
        ACK,
        RNR_NAK,
        NAK,
        RESERVED
    }

    Aeth(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as an ACK without a credit limit. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).syndrome(ACK);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Aeth> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Aeth(copy, 0));
    }

    /** The {@link #kind} and the {@link #detail} together. */
    public int syndrome() {
        return getInt(SYNDROME);
    }

    /** The message sequence number: how many requests the responder has completed. */
    public int msn() {
        return getInt(MSN);
    }

    public Kind kind() {
        return kindOf(syndrome());
    }

    /** The low five bits of the syndrome: an ACK's credit code, an RNR NAK's timer code or a NAK's cause. */
    public int detail() {
        return syndrome() & DETAIL_MASK;
    }

    /** The wait that an RNR timer code of 0 to 31 asks for. Code 0 is the longest, 655.36 ms. */
    public static long rnrDelayNanos(int timerCode) {
        if (timerCode < 0 || timerCode > DETAIL_MASK) {
            throw new IllegalArgumentException("an RNR timer code must be 0 to 31, not " + timerCode);
        }
        // In units of 10 microseconds the codes run 1, 2, 3, 4, 6, 8, 12, ..., doubling at every second step.
        int step = timerCode == 0 ? 32 : timerCode;
        return step == 1 ? 10_000 : (10_000L * (2 + step % 2)) << (step / 2 - 1);
    }

    private static Kind kindOf(int syndrome) {
        return switch (syndrome >> 5) {
            case 0 -> Kind.ACK;
            case 1 -> Kind.RNR_NAK;
            case 3 -> Kind.NAK;
            default -> Kind.RESERVED;
        };
    }

    private static String describeSyndrome(int syndrome) {
        return switch (kindOf(syndrome)) {
            case ACK -> "ACK";
            case RNR_NAK -> "RNR NAK, wait " + rnrDelayNanos(syndrome & DETAIL_MASK) / 1e6 + " ms";
            case NAK ->
                switch (syndrome) {
                    case NAK_SEQUENCE_ERROR -> "NAK, sequence error";
                    case NAK_INVALID_REQUEST -> "NAK, invalid request";
                    case NAK_ACCESS_ERROR -> "NAK, remote access error";
                    case NAK_OPERATIONAL_ERROR -> "NAK, remote operational error";
                    default -> "NAK";
                };
            case RESERVED -> "reserved";
        };
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Aeth} describes. */
    public static final class Builder extends AbstractBuilder<Aeth, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder syndrome(int value) {
            return set(SYNDROME, value);
        }

        public Builder msn(int value) {
            return set(MSN, value);
        }

        @Override
        public Aeth build() {
            return new Aeth(snapshot(), 0);
        }
    }
}
