package io.rocecm.capture.file;

import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line of a simulator's log: a time stamp or words, and then hex.
 *
 * @param timeNanos {@link CapturedFrame#NO_TIME} if there is no stamp
 */
record LogLine(long timeNanos, HexLine.Plain hex) {
    private static final int MAX_PREFIX = 400;
    private static final int SHORTEST_FRAME = 14;
    private static final String NUMBER = "(\\d{1,18}+(?:\\.\\d{1,9}+)?+)";
    private static final Pattern WITH_UNIT = Pattern.compile("(?<![\\w.])" + NUMBER + " ?(fs|ps|ns|us|ms|s)\\b");

    /** As {@code $time} prints, which is taken for nanoseconds. */
    private static final Pattern BARE =
            Pattern.compile("(?i)(?:^[# ]*+\\[?|@|\\bt(?:ime)? ?[=:]) *+" + NUMBER + "[\\]:, ]");

    /** Where hex may begin: at a word of whole bytes. */
    private static final Pattern START = Pattern.compile("(?<=[ ,:=\\]'\"(]|'h)(?:0x)?(?:\\p{XDigit}{2})++(?!\\w)");

    /** What a log may add behind a frame: {@code (322 bytes)}, {@code len=322}. */
    private static final Pattern REMARKS = Pattern.compile("(?:[ ,]++(?:\\([^()]*+\\)|\\w++=\\w{1,10}+))++\\s*+$");

    private static final int MAX_REMARKS = 100;

    /** The line as a log's, if what follows its prefix is a frame, or if it has a stamp and then a frame's or beat's worth. */
    static @Nullable LogLine parse(String whole, int beatBytes) {
        // Behind a beat, such remarks may say that it is not valid.
        String line = beatBytes == 1 ? withoutRemarks(whole) : whole;
        LogLine unrecognised = null;
        Matcher start = START.matcher(line);
        while (start.find() && start.start() < MAX_PREFIX) {
            String rest = line.substring(start.start());
            if (rest.contains("=") || !(HexLine.parse(rest) instanceof HexLine.Plain hex)) {
                continue;
            }
            String prefix = line.substring(0, start.start());
            long nanos = timeIn(prefix);
            boolean stamped = nanos != CapturedFrame.NO_TIME;
            int length = hex.bytes().length;
            // Without a stamp, a comment is a frame that someone has put aside.
            boolean logged = stamped || !(HexLine.parse(line) instanceof HexLine.Comment);
            if (logged && beatBytes == 1 && FrameStart.of(hex.bytes(), length).isWholeIn(length)) {
                return new LogLine(nanos, hex);
            }
            if (stamped
                    && unrecognised == null
                    && (beatBytes == 1 ? length >= SHORTEST_FRAME : length % beatBytes == 0)) {
                unrecognised = new LogLine(nanos, hex);
            }
        }
        return unrecognised;
    }

    private static String withoutRemarks(String line) {
        Matcher remarks = REMARKS.matcher(line).region(Math.max(line.length() - MAX_REMARKS, 0), line.length());
        return remarks.find() ? line.substring(0, remarks.start()) : line;
    }

    private static long timeIn(String prefix) {
        Matcher time = WITH_UNIT.matcher(prefix);
        if (time.find()) {
            int thousands = List.of("fs", "ps", "ns", "us", "ms", "s").indexOf(time.group(2)) - 2;
            return new BigDecimal(time.group(1))
                    .scaleByPowerOfTen(3 * thousands)
                    .longValue();
        }
        time = BARE.matcher(prefix);
        return time.find() ? new BigDecimal(time.group(1)).longValue() : CapturedFrame.NO_TIME;
    }
}
