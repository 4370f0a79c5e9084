package io.rocecm.capture.file;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows the lines that tcpdump and Wireshark print above a dump, which may give the frame's time. */
final class DumpCaption {
    private static final Pattern TCPDUMP = Pattern.compile(
            " *+(?:\\d++ ++)?(?:(\\d{4}-\\d\\d-\\d\\d) )?(?:(\\d\\d:\\d\\d:\\d\\d)|(\\d{9,10}))\\.(\\d{1,9})(?: |$)");
    private static final Pattern WIRESHARK =
            Pattern.compile("Frame \\d+: .*bytes on wire|No\\. +Time | *+\\d++ ++\\d++\\.\\d{6,9} ");
    /** Wireshark follows a frame's dump with dumps of what it reassembled or decoded. */
    private static final Pattern DERIVED_DATA = Pattern.compile("(?!Frame |Packet )\\w.{0,80} \\(\\d+ bytes?\\): *");

    private static final long NANOS_PER_DAY = Duration.ofDays(1).toNanos();

    private boolean awaitingDump;
    private boolean derived;
    private long timeNanos = CapturedFrame.NO_TIME;
    private long lastUndatedNanos;

    /** Whether the line is a caption or one of the lines of detail below one. */
    boolean accept(String line) {
        Matcher tcpdump = TCPDUMP.matcher(line);
        if (tcpdump.lookingAt()) {
            timeNanos = parseTime(tcpdump);
            awaitingDump = true;
        } else if (WIRESHARK.matcher(line).lookingAt()) {
            awaitingDump = true;
        } else if (DERIVED_DATA.matcher(line).matches()) {
            derived = true;
            return true;
        }
        return awaitingDump;
    }

    boolean announcesDerivedData() {
        return derived;
    }

    /** Called as a dump begins; gives its time. */
    long take() {
        long time = timeNanos;
        timeNanos = CapturedFrame.NO_TIME;
        awaitingDump = false;
        derived = false;
        return time;
    }

    private long parseTime(Matcher time) {
        long fraction = Long.parseLong((time.group(4) + "00000000").substring(0, 9));
        if (time.group(3) != null) {
            return Long.parseLong(time.group(3)) * 1_000_000_000L + fraction;
        }
        try {
            long nanos = LocalTime.parse(time.group(2)).toNanoOfDay() + fraction;
            if (time.group(1) != null) {
                return LocalDate.parse(time.group(1)).toEpochDay() * NANOS_PER_DAY + nanos;
            }
            while (nanos < lastUndatedNanos - NANOS_PER_DAY / 2) {
                nanos += NANOS_PER_DAY;
            }
            lastUndatedNanos = nanos;
            return nanos;
        } catch (DateTimeException e) {
            return CapturedFrame.NO_TIME;
        }
    }
}
