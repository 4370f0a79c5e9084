package io.rocecm.host.daemon;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import java.math.BigInteger;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The fields of a request that nobody has taken yet. A bad one is an {@link IllegalArgumentException} that names it. */
final class Request {
    private static final Pattern HEX_NUMBER = Pattern.compile("0[xX]\\p{XDigit}{1,16}");
    /** A name would have to be looked up, and every client would wait for that. */
    private static final Pattern NUMERIC_HOST = Pattern.compile("\\s*([0-9.]*|\\[.*]|\\p{XDigit}*:.*)\\s*");

    private static final double LONGEST_SECONDS = Duration.ofDays(365).toSeconds();

    private final Map<String, Object> fields;

    Request(Map<String, Object> fields) {
        this.fields = fields;
    }

    <T> T take(String name, Function<Object, T> reader) {
        return takeIfGiven(name, reader).orElseThrow(() -> new IllegalArgumentException(name + " is missing"));
    }

    <T> Optional<T> takeIfGiven(String name, Function<Object, T> reader) {
        Object value = fields.remove(name);
        try {
            return value == null ? Optional.empty() : Optional.of(reader.apply(value));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }

    boolean has(String name) {
        return fields.containsKey(name);
    }

    boolean isEmpty() {
        return fields.isEmpty();
    }

    /** A misspelt ring address must not pass for none. */
    void refuseTheRest() {
        if (!fields.isEmpty()) {
            throw new IllegalArgumentException("this op takes no " + String.join(" and no ", fields.keySet()));
        }
    }

    static String text(Object value) {
        return as(String.class, value, "a string");
    }

    static boolean flag(Object value) {
        return as(Boolean.class, value, "true or false");
    }

    static Number id(Object value) {
        return as(Number.class, value, "a number");
    }

    static long number(Object value) {
        if (value instanceof BigInteger) {
            throw new IllegalArgumentException(value + " is too large");
        }
        return value instanceof Integer small ? small : as(Long.class, value, "a whole number");
    }

    static int smallNumber(Object value) {
        long number = number(value);
        if (number != (int) number) {
            throw new IllegalArgumentException(value + " is too large");
        }
        return (int) number;
    }

    /** Many JSON libraries lose the low bits of a large number, so a string of hex will do as well. */
    static long busAddress(Object value) {
        if (value instanceof String hex && HEX_NUMBER.matcher(hex).matches()) {
            return Long.parseUnsignedLong(hex.substring(2), 16);
        }
        if (value instanceof BigInteger large && large.signum() > 0 && large.bitLength() == Long.SIZE) {
            return large.longValue();
        }
        if (value instanceof String || number(value) < 0) {
            throw new IllegalArgumentException("'" + value + "' is not an address, such as 4096 or \"0x1000\"");
        }
        return number(value);
    }

    static Duration seconds(Object value) {
        double seconds = as(Number.class, value, "a number of seconds").doubleValue();
        if (seconds <= 0 || seconds > LONGEST_SECONDS) {
            throw new IllegalArgumentException(value + " s is not above 0 and at most a year");
        }
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    static PrivateData bytes(Object value) {
        String hex = text(value);
        try {
            return PrivateData.ofHex(hex);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("it is not pairs of hex digits, such as cafe01", e);
        }
    }

    static ServiceAddress address(Object value) {
        String address = text(value);
        requireNumeric(address.substring(0, Math.max(address.lastIndexOf(':'), 0)));
        return ServiceAddress.parse(address);
    }

    static InetAddress host(Object value) {
        String host = text(value).strip();
        requireNumeric(host);
        return ServiceAddress.parseHost(host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host);
    }

    private static void requireNumeric(String host) {
        if (!NUMERIC_HOST.matcher(host).matches()) {
            throw new IllegalArgumentException("'" + host + "' is not an IP address, and the daemon looks up no names");
        }
    }

    private static <T> T as(Class<T> type, Object value, String wanted) {
        if (!type.isInstance(value)) {
            throw new IllegalArgumentException(
                    (value instanceof String ? "\"" + value + "\"" : value) + " is not " + wanted);
        }
        return type.cast(value);
    }
}
