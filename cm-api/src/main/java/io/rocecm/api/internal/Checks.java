package io.rocecm.api.internal;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;

/** Checks on callers' values. Each failure names the value and its range. */
public final class Checks {
    /** Keeps every sum of nanoseconds far from overflow. */
    private static final Duration LONGEST = Duration.ofDays(365);

    private static final InetAddress BROADCAST = broadcast();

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
            throw new IllegalArgumentException(
                    name + " is " + words(value) + ", but must be above 0 and at most " + max.toSeconds() + " s");
        }
        return value;
    }

    /** As in {@code 5 s}, {@code 250 ms} or {@code 0.5 ms}. */
    public static String words(Duration time) {
        if (time.toNanosPart() == 0) {
            return time.toSeconds() + " s";
        }
        BigDecimal millis = BigDecimal.valueOf(time.toSeconds(), -3).add(BigDecimal.valueOf(time.toNanosPart(), 6));
        return millis.setScale(time.toSeconds() == 0 ? 3 : 0, RoundingMode.DOWN)
                        .stripTrailingZeros()
                        .toPlainString() + " ms";
    }

    public static int mtu(int bytes) {
        return mtu("MTU", bytes);
    }

    public static int mtu(String name, int bytes) {
        if (bytes < 256 || bytes > 4096 || Integer.bitCount(bytes) != 1) {
            throw new IllegalArgumentException(name + " is " + bytes + ", but must be 256, 512, 1024, 2048 or 4096");
        }
        return bytes;
    }

    /** Both must be one host's address, and of one family. */
    public static void canConnect(InetAddress from, ServiceAddress peer) {
        oneHost(peer.host());
        oneHost(from);
        if ((from instanceof Inet4Address) != (peer.host() instanceof Inet4Address)) {
            throw new IllegalArgumentException(
                    "cannot connect from " + AddressText.format(from) + " to " + peer + ": one is IPv4 and one IPv6");
        }
    }

    public static boolean isOneHost(InetAddress address) {
        return !address.isAnyLocalAddress() && !address.isMulticastAddress() && !address.equals(BROADCAST);
    }

    private static void oneHost(InetAddress address) {
        if (!isOneHost(address)) {
            throw new IllegalArgumentException(AddressText.format(address) + " is not the address of one host");
        }
    }

    public static PrivateData fits(PrivateData data, int capacity, String carrier) {
        if (data.size() > capacity) {
            throw new IllegalArgumentException(
                    "private data is " + data.size() + " bytes, but " + carrier + " carries at most " + capacity);
        }
        return data;
    }

    private static InetAddress broadcast() {
        try {
            return InetAddress.getByAddress(new byte[] {-1, -1, -1, -1});
        } catch (UnknownHostException e) {
            throw new AssertionError("four bytes are an address", e);
        }
    }
}
