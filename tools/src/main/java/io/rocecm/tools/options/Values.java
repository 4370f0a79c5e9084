package io.rocecm.tools.options;

import io.rocecm.api.MacAddress;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.DmaRegion;
import io.rocecm.host.PeerLimits;
import io.rocecm.host.QpnRange;
import io.rocecm.host.TransportChoice;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads option values as people type them. */
public final class Values {
    private static final Pattern NUMBER = Pattern.compile("[-+]?[0-9]+|0[xX](\\p{XDigit}+)");
    private static final Pattern DURATION =
            Pattern.compile("([0-9]{1,9}(?:\\.[0-9]{1,9})?|\\.[0-9]{1,9}) ?(us|ms|s|m|min|h)");
    private static final Map<String, Duration> UNITS = Map.of(
            "us", Duration.ofNanos(1000),
            "ms", Duration.ofMillis(1),
            "s", Duration.ofSeconds(1),
            "m", Duration.ofMinutes(1),
            "min", Duration.ofMinutes(1),
            "h", Duration.ofHours(1));
    private static final Duration LONGEST = Duration.ofDays(365);

    /** A CA GUID. */
    record Guid(long bits) {}

    /** Carries a message that is complete as it stands, so picocli's wording around it is left out. */
    public static final class BadValue extends RuntimeException {
        private static final long serialVersionUID = 1;

        BadValue(IllegalArgumentException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private Values() {}

    public static void register(CommandLine parser) {
        register(parser, ServiceAddress.class, ServiceAddress::parse);
        register(parser, InetAddress.class, ServiceAddress::parseHost);
        register(parser, Duration.class, Values::duration);
        register(parser, int.class, Values::smallNumber);
        register(parser, Integer.class, Values::smallNumber);
        register(parser, long.class, Values::number);
        register(parser, Long.class, Values::number);
        register(parser, PrivateData.class, Values::hex);
        register(parser, QpnRange.class, Values::qpns);
        register(parser, PeerLimits.Network.class, PeerOptions::network);
        register(parser, Guid.class, Values::guid);
        register(parser, MacAddress.class, MacAddress::parse);
        register(parser, TransportChoice.class, Values::transport);
        register(parser, IwarpOptions.RtrKinds.class, IwarpOptions.RtrKinds::parse);
        register(parser, DeviceChoice.class, DeviceValues::device);
        register(parser, DmaRegion.class, DeviceValues::dma);
        register(parser, DeviceValues.Offset.class, DeviceValues::offset);
        parser.registerConverter(Path.class, Values::path);
    }

    /** Not trimmed, since a name may end in a space. An empty one, as from an unset variable, would mean "here". */
    private static Path path(String text) {
        if (text.isEmpty()) {
            throw new BadValue(new IllegalArgumentException("the name of a file or directory is empty"));
        }
        return Path.of(text);
    }

    /** Without the space, visible or not, that pasting leaves around a value. */
    public static String trimmed(String text) {
        return text.replaceAll("^[\\s\\p{Z}\\p{Cf}]+|[\\s\\p{Z}\\p{Cf}]+$", "");
    }

    private static <T> void register(CommandLine parser, Class<T> type, Function<String, T> reader) {
        parser.registerConverter(type, text -> {
            try {
                return reader.apply(trimmed(text));
            } catch (IllegalArgumentException e) {
                throw new BadValue(e);
            }
        });
    }

    /** Decimal, or hex after {@code 0x}. A leading zero does not mean octal. */
    public static long number(String text) {
        Matcher parts = NUMBER.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number, such as 104 or 0x68");
        }
        try {
            return parts.group(1) == null ? Long.parseLong(text) : Long.parseLong(parts.group(1), 16);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'" + text + "' is too large", e);
        }
    }

    private static int smallNumber(String text) {
        long number = number(text);
        if (number != (int) number) {
            throw new IllegalArgumentException("'" + text + "' is too large");
        }
        return (int) number;
    }

    public static Duration duration(String text) {
        String clean = text.strip().toLowerCase(Locale.ROOT);
        if (clean.equals("0")) {
            return Duration.ZERO;
        }
        Matcher parts = DURATION.matcher(clean);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a duration with its unit, such as 250ms, 5s or 2m");
        }
        Duration unit = Objects.requireNonNull(UNITS.get(parts.group(2)));
        BigDecimal nanos = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit.toNanos()));
        if (nanos.compareTo(BigDecimal.valueOf(LONGEST.toNanos())) > 0) {
            throw new IllegalArgumentException("'" + text + "' is longer than the limit of a year");
        }
        return Duration.ofNanos(nanos.longValue());
    }

    /** Takes {@code cafe}, {@code 0xCAFE}, {@code ca:fe} and {@code 0xca, 0xfe} alike. */
    public static PrivateData hex(String text) {
        StringBuilder digits = new StringBuilder();
        for (String word : text.split("[\\s\\u00a0:,-]+", -1)) {
            String group = word.replaceFirst("^0[xX]", "");
            if (!group.matches("\\p{XDigit}*")) {
                throw new IllegalArgumentException("'" + word + "' is not hex, such as cafe01");
            }
            if (group.length() % 2 != 0) {
                throw new IllegalArgumentException("'" + word + "' has an odd number of hex digits; a byte takes two");
            }
            digits.append(group);
        }
        return PrivateData.ofHex(digits.toString());
    }

    private static TransportChoice transport(String text) {
        String[] parts = text.split(":", 2);
        String name = parts.length == 2 ? parts[1].strip() : "";
        for (TransportChoice.Kind kind : TransportChoice.Kind.values()) {
            if (kind.name().equalsIgnoreCase(parts[0].strip())
                    && name.isEmpty() != (kind == TransportChoice.Kind.RAW || kind == TransportChoice.Kind.SIM)) {
                return new TransportChoice(kind, name);
            }
        }
        throw new IllegalArgumentException(
                "'" + text + "' is not udp, raw:IFACE (as in raw:eth0), sim:PATH, qp1 or iwarp");
    }

    static QpnRange qpns(String text) {
        Matcher parts = Pattern.compile("([0-9]{1,8})(?: ?- ?([0-9]{1,8}))?").matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a range of queue pairs, such as 2-31");
        }
        int first = Integer.parseInt(parts.group(1));
        return new QpnRange(first, parts.group(2) == null ? first : Integer.parseInt(parts.group(2)));
    }

    /** Takes the form that {@code ibv_devinfo} prints too. */
    static Guid guid(String text) {
        PrivateData bytes = hex(text);
        if (bytes.size() != Long.BYTES) {
            throw new IllegalArgumentException("'" + text + "' is not a GUID of 16 hex digits");
        }
        return new Guid(ByteBuffer.wrap(bytes.toBytes()).getLong());
    }
}
