package io.rocecm.testkit.conform;

import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Reth;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A field of a data step, as a scenario names it.
 *
 * @param field its width and format, and in a transport header its place
 * @param header the extension header that it lies in, if any
 */
record DataField(
        String name, Place place, Field field, @Nullable ExtensionHeader header) {
    /** Where a field is found. */
    enum Place {
        /** It describes the whole message, and is in no header. */
        MESSAGE,
        /** In the IP or UDP header, which only a transport of whole frames lets us choose. */
        NETWORK,
        CHECKSUM,
        BTH,
        EXTENSION
    }

    private static final Map<String, DataField> ALL = new LinkedHashMap<>();

    static final DataField PSN = own("psn", Place.MESSAGE, 32);
    static final DataField LENGTH = own("length", Place.MESSAGE, 32);
    static final DataField OFFSET = own("offset", Place.MESSAGE, 64);
    static final DataField PART = own("part", Place.MESSAGE, 32);
    static final DataField ICRC = own("icrc", Place.CHECKSUM, 1);
    static final DataField IP_CHECKSUM = own("ip.checksum", Place.CHECKSUM, 1);
    static final DataField TRAFFIC_CLASS = own("ip.trafficClass", Place.NETWORK, 8);
    static final DataField HOP_LIMIT = own("ip.hopLimit", Place.NETWORK, 8);
    static final DataField IDENTIFICATION = own("ip.identification", Place.NETWORK, 16);
    static final DataField FLOW_LABEL = own("ip.flowLabel", Place.NETWORK, 20);
    static final DataField SOURCE_PORT = own("udp.sourcePort", Place.NETWORK, 16);
    static final DataField UDP_CHECKSUM = own("udp.hasChecksum", Place.NETWORK, 1);
    static final DataField ADDRESS = in(ExtensionHeader.RETH, "reth.address", Reth.VIRTUAL_ADDRESS);
    static final DataField KEY = in(ExtensionHeader.RETH, "reth.key", Reth.REMOTE_KEY);
    static final DataField RETH_LENGTH = in(ExtensionHeader.RETH, "reth.length", Reth.LENGTH);
    static final DataField SYNDROME = in(ExtensionHeader.AETH, "syndrome", Aeth.SYNDROME);
    static final DataField MSN = in(ExtensionHeader.AETH, "msn", Aeth.MSN);
    static final DataField IMMEDIATE = in(ExtensionHeader.IMMEDIATE, "immediate", 0, 32);
    static final DataField INVALIDATE = in(ExtensionHeader.IETH, "invalidate", 0, 32);
    static final DataField ATOMIC_ADDRESS = in(ExtensionHeader.ATOMIC_ETH, "atomic.address", 0, 64);
    static final DataField ATOMIC_KEY = in(ExtensionHeader.ATOMIC_ETH, "atomic.key", 8, 32);

    static {
        in(ExtensionHeader.ATOMIC_ETH, "operand", 12, 64);
        in(ExtensionHeader.ATOMIC_ETH, "compare", 20, 64);
        in(ExtensionHeader.ATOMIC_ACK_ETH, "original", 0, 64);
        Bth.LAYOUT.allFields().forEach(field -> add(new DataField("bth." + field.name(), Place.BTH, field, null)));
    }

    static final DataField OPCODE = of(Bth.OPCODE);

    private static DataField own(String name, Place place, int width) {
        Format format = place == Place.CHECKSUM ? Slot.GOOD_OR_BAD : Format.DECIMAL;
        return add(new DataField(name, place, Layout.builder(name, Long.BYTES).bits(name, 0, 0, width, format), null));
    }

    private static DataField in(ExtensionHeader header, String name, int offset, int width) {
        return in(header, name, Layout.builder(name, header.size()).bits(name, offset, 0, width, Format.HEX));
    }

    private static DataField in(ExtensionHeader header, String name, Field field) {
        return add(new DataField(name, Place.EXTENSION, field, header));
    }

    private static DataField add(DataField field) {
        ALL.put(field.name.toLowerCase(Locale.ROOT), field);
        return field;
    }

    static DataField of(Field inBth) {
        return Objects.requireNonNull(ALL.get("bth." + inBth.name().toLowerCase(Locale.ROOT)));
    }

    static List<DataField> all(DataType type) {
        return ALL.values().stream().filter(field -> field.suits(type)).toList();
    }

    private boolean suits(DataType type) {
        if (equals(LENGTH) || equals(PART)) {
            return type.isCut() || type == DataType.READ;
        }
        if (equals(OFFSET)) {
            return type.mayCarry(ExtensionHeader.RETH) || type.mayCarry(ExtensionHeader.ATOMIC_ETH);
        }
        return header == null || type.mayCarry(header);
    }

    /** A sum wraps around, except in the numbers that describe a message. */
    long wrap(long value) {
        return place == Place.MESSAGE ? value : value & (-1L >>> (Long.SIZE - field.width()));
    }

    /** Empty if this packet does not have the field. */
    Optional<Long> read(Frame frame) {
        if (header != null) {
            return frame.extension(header).map(bytes -> field.read(bytes, 0));
        }
        if (place == Place.BTH) {
            return Optional.of(field.read(frame.bth().toBytes(), 0));
        }
        Integer value = switch (name) {
            case "icrc" -> frame.hasValidIcrc() ? 0 : 1;
            case "ip.checksum" -> frame.hasValidIpChecksum() ? 0 : 1;
            case "ip.trafficClass" -> frame.ip().trafficClass();
            case "ip.hopLimit" -> frame.ip().hopLimit();
            case "ip.identification" -> frame.ip() instanceof Ipv4 ip ? Integer.valueOf(ip.identification()) : null;
            case "ip.flowLabel" -> frame.ip() instanceof Ipv6 ip ? Integer.valueOf(ip.flowLabel()) : null;
            case "udp.sourcePort" -> frame.udp().sourcePort();
            case "udp.hasChecksum" -> frame.udp().checksum() == 0 ? 0 : 1;
            default -> null;
        };
        return Optional.ofNullable(value).map(Integer::longValue);
    }

    String show(long value) {
        if (place == Place.MESSAGE) {
            return Long.toString(value);
        }
        byte[] bytes = new byte[ExtensionHeader.ATOMIC_ETH.size()];
        field.write(bytes, 0, value);
        return field.show(bytes, 0);
    }
}
