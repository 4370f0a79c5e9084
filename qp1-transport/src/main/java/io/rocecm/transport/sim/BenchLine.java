package io.rocecm.transport.sim;

import java.net.ProtocolException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** One line from a bench. */
sealed interface BenchLine {
    int LONGEST_FRAME = 65_535;
    Pattern SPACE = Pattern.compile("[\\s\\p{Z}\\p{Cf}]+");

    /** The design has sent a frame. */
    @SuppressWarnings("ArrayRecordComponent") // It is only taken apart.
    record Sent(byte[] frame) implements BenchLine {}

    /** The end of the bench's turn. */
    record Time(long nanos) implements BenchLine {}

    /** The answer to a read. */
    record Value(int bits) implements BenchLine {}

    /** Nothing but space. */
    record Blank() implements BenchLine {}

    /** Takes the padding of {@code $fwrite}, either case, and {@code 0x}. */
    static BenchLine parse(String line) throws ProtocolException {
        String[] words = SPACE.matcher(line)
                .replaceAll(" ")
                .strip()
                .toLowerCase(Locale.ROOT)
                .split(" ", 2);
        String operand = words.length == 2 ? words[1] : "";
        return switch (words[0]) {
            case "" -> new Blank();
            case "frame" -> new Sent(frame(hexDigits("frame", operand)));
            case "time" -> new Time(nanos(operand));
            case "value" -> new Value(word(hexDigits("value", operand)));
            default -> throw new ProtocolException(quoted(words[0]) + " is not frame, time or value");
        };
    }

    private static String hexDigits(String keyword, String operand) throws ProtocolException {
        String digits = operand.startsWith("0x") && !operand.startsWith("0xx") ? operand.substring(2) : operand;
        if (digits.isEmpty()) {
            throw new ProtocolException("'" + keyword + "' needs hex digits after it");
        }
        for (int i = 0; i < digits.length(); i++) {
            char digit = digits.charAt(i);
            if (digit == 'x' || digit == 'z') {
                throw new ProtocolException("byte " + i / 2 + " of the " + keyword + " is " + digit
                        + ": the design has left bits unknown or undriven");
            }
            if (!HexFormat.isHexDigit(digit)) {
                throw new ProtocolException(
                        "byte " + i / 2 + " of the " + keyword + " has '" + digit + "', which is not a hex digit");
            }
        }
        return digits;
    }

    private static byte[] frame(String digits) throws ProtocolException {
        if (digits.length() % 2 != 0) {
            throw new ProtocolException("the frame has an odd number of hex digits");
        }
        if (digits.length() / 2 > LONGEST_FRAME) {
            throw new ProtocolException("the frame is longer than the limit of " + LONGEST_FRAME + " bytes");
        }
        return HexFormat.of().parseHex(digits);
    }

    private static int word(String digits) throws ProtocolException {
        if (!digits.matches("0*+.{0,8}")) {
            throw new ProtocolException("the value " + quoted(digits) + " has more than 32 bits");
        }
        return Integer.parseUnsignedInt(digits, 16);
    }

    /** 18 digits are 31 years, so no timer overflows and a pcap can hold it. */
    private static long nanos(String operand) throws ProtocolException {
        if (operand.isEmpty() || !operand.matches("0*+[0-9]{0,18}")) {
            throw new ProtocolException(
                    "the time " + quoted(operand) + " is not whole decimal nanoseconds of at most 18 digits");
        }
        return Long.parseLong(operand);
    }

    private static String quoted(String text) {
        return "'" + (text.length() > 40 ? text.substring(0, 40) + "..." : text) + "'";
    }
}
