package io.rocecm.api.internal;

import io.rocecm.api.PrivateData;
import java.time.Duration;

/** Checks on callers' values. Each failure names the value and its range. */
public final class Checks {
    /** Keeps every sum of nanoseconds far from overflow. */
    private static final Duration LONGEST = Duration.ofDays(365);

    private Checks() {}

    public static int inRange(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " is " + value + ", but must be " + min + " to " + max);
        }
        return value;
    }

    public static Duration positive(String name, Duration value) {
        return positive(name, value, LONGEST);
    }

    public static Duration positive(String name, Duration value, Duration max) {
        if (value.isNegative() || value.isZero() || value.compareTo(max) > 0) {
            throw new IllegalArgumentException(name + " is " + value.toSeconds() + " s " + value.toMillisPart()
                    + " ms, but must be above 0 and at most " + max.toSeconds() + " s");
        }
        return value;
    }

    /** As in {@code 5 s} or {@code 250 ms}. */
    public static String words(Duration time) {
        return time.toMillis() % 1000 == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
    }

    public static int mtu(int bytes) {
        if (bytes < 256 || bytes > 4096 || Integer.bitCount(bytes) != 1) {
            throw new IllegalArgumentException("MTU is " + bytes + ", but must be 256, 512, 1024, 2048 or 4096");
        }
        return bytes;
    }

    public static PrivateData fits(PrivateData data, int capacity, String carrier) {
        if (data.size() > capacity) {
            throw new IllegalArgumentException(
                    "private data is " + data.size() + " bytes, but " + carrier + " carries at most " + capacity);
        }
        return data;
    }
}
