package io.rocecm.capture.analysis.track;

import io.rocecm.capture.packet.Host;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;

/** Values as reports write them. */
public final class ValueText {
    private static final MathContext THREE_DIGITS = new MathContext(3);

    private ValueText() {}

    /** {@code 1 frame}, {@code 2 frames}. */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** {@code 250 us}, {@code 17.8 ms}, {@code 4.22 s}. */
    public static String time(long nanos) {
        long size = Math.abs(nanos);
        int scale = size < 999_500 ? 3 : size < 999_500_000 ? 6 : 9;
        String number = BigDecimal.valueOf(nanos, scale)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
        return number + (scale == 3 ? " us" : scale == 6 ? " ms" : " s");
    }

    /** {@code 0.25%}, {@code 79.9%}. */
    public static String percent(long part, long whole) {
        return threeDigits(whole == 0 ? 0 : 100.0 * (double) part / (double) whole) + "%";
    }

    /** {@code 1.5 Mb/s}. */
    public static String rate(double bitsPerSecond) {
        int step = (int) Math.min(Math.log10(Math.max(bitsPerSecond, 1)) / 3, 3);
        return threeDigits(bitsPerSecond / Math.pow(1000, step))
                + List.of(" b/s", " kb/s", " Mb/s", " Gb/s").get(step);
    }

    private static String threeDigits(double value) {
        return BigDecimal.valueOf(value)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
    }

    /** Eight hex digits after {@code 0x}. */
    public static String hex(int value) {
        return "0x" + HexFormat.of().toHexDigits(value);
    }

    /** {@code 192.0.2.1:7471}, {@code [2001:db8::1]:7471}, or the host alone. */
    public static String address(Host host, OptionalInt port) {
        String name = host.toString();
        if (port.isEmpty()) {
            return name;
        }
        return (name.contains(":") ? "[" + name + "]" : name) + ":" + port.getAsInt();
    }
}
