package io.rocecm.codec.cm;

import io.rocecm.codec.Format;
import java.math.BigDecimal;
import java.math.MathContext;

/** The five-bit times of CM messages: an exponent t stands for 4.096 microseconds times 2^t. */
public final class Timeouts {
    /** The largest exponent: about 2.4 hours. */
    public static final int MAX_EXPONENT = 31;

    static final Format FORMAT = Format.DECIMAL.explained(Timeouts::describe);

    private static final long UNIT_NANOS = 4096;

    private Timeouts() {}

    /** The exact time for an exponent of 0 to 31. */
    public static long toNanos(int exponent) {
        if (exponent < 0 || exponent > MAX_EXPONENT) {
            throw new IllegalArgumentException("a timeout exponent must be 0 to 31, not " + exponent);
        }
        return UNIT_NANOS << exponent;
    }

    /** The smallest exponent whose time is at least {@code nanos}, or 31 if none is. */
    public static int exponentAtLeast(long nanos) {
        int exponent = 0;
        while (exponent < MAX_EXPONENT && toNanos(exponent) < nanos) {
            exponent++;
        }
        return exponent;
    }

    /** The time in seconds, to three digits: {@code 4.29 s} for 20. */
    public static String describe(int exponent) {
        return BigDecimal.valueOf(toNanos(exponent), 9)
                        .round(new MathContext(3))
                        .toPlainString() + " s";
    }
}
