package io.rocecm.testkit.conform;

import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A field as a scenario names it, and where it lies in a {@link CmPacket}. Values are unsigned numbers as wide as the field.
 *
 * @param base the offset of the field's header in the message's bytes
 */
record Slot(String name, Field field, int base) {
    private static final Layout.Builder FACTS = Layout.builder("frame", CmPacket.FACTS_SIZE);
    static final Format GOOD_OR_BAD = (field, bytes, offset) -> field.read(bytes, offset) == 0 ? "good" : "bad";

    // What is true of the frame without being one of its fields.
    static final Slot ICRC = new Slot("icrc", FACTS.bits("icrc", 0, 0, 1, GOOD_OR_BAD), 0);
    static final Slot IP_CHECKSUM = new Slot("ip.checksum", FACTS.bits("checksum", 0, 1, 1, GOOD_OR_BAD), 0);
    static final Slot LENGTH = new Slot("mad.length", FACTS.bits("length", 2, 0, 16, Format.DECIMAL), 0);

    private static final BigInteger IPV4_MAPPED = BigInteger.valueOf(0xFFFF_0000_0000L);
    private static final Map<MessageType, Map<String, Slot>> ALL = new EnumMap<>(MessageType.class);

    static {
        for (MessageType type : MessageType.values()) {
            Map<String, Slot> slots = new LinkedHashMap<>();
            list(type).forEach(slot -> slots.put(slot.name.toLowerCase(Locale.ROOT), slot));
            ALL.put(type, slots);
        }
    }

    private static List<Slot> list(MessageType type) {
        List<Slot> slots = new ArrayList<>(List.of(ICRC, IP_CHECKSUM, LENGTH));
        add(slots, "bth.", Bth.LAYOUT, CmPacket.BTH);
        add(slots, "deth.", Deth.LAYOUT, CmPacket.DETH);
        add(slots, "mad.", MadHeader.LAYOUT, CmPacket.MAD);
        add(slots, "", type.layout(), CmPacket.BODY);
        if (type == MessageType.REQ || type == MessageType.SIDR_REQ) {
            Field data = type.layout().field("privateData").orElseThrow();
            int header = CmPacket.BODY + data.offset();
            int room = data.length() - IpCmHeader.SIZE;
            add(slots, "ipcm.", IpCmHeader.LAYOUT, header);
            Field rest = Layout.builder("IP CM", room).bytes("data", 0, room);
            slots.add(new Slot("ipcm.data", rest, header + IpCmHeader.SIZE));
        }
        return slots;
    }

    private static void add(List<Slot> slots, String prefix, Layout layout, int base) {
        layout.allFields().forEach(field -> slots.add(new Slot(prefix + field.name(), field, base)));
    }

    static List<Slot> all(MessageType type) {
        return List.copyOf(Objects.requireNonNull(ALL.get(type)).values());
    }

    /** Case does not matter. */
    static Optional<Slot> find(MessageType type, String name) {
        return Optional.ofNullable(Objects.requireNonNull(ALL.get(type)).get(name.toLowerCase(Locale.ROOT)));
    }

    static Slot of(MessageType type, String name) {
        return find(type, name).orElseThrow();
    }

    int width() {
        return field.width();
    }

    BigInteger ones() {
        return BigInteger.ONE.shiftLeft(width()).subtract(BigInteger.ONE);
    }

    /** A shorter value goes at the start of such a field, not at its end. */
    boolean holdsBytes() {
        return !field.isNumber();
    }

    boolean holdsAddress() {
        return field.format().equals(Format.ADDRESS);
    }

    /** {@code bytes} at the start of the field, and zeros after them. */
    BigInteger filled(byte[] bytes) {
        return new BigInteger(1, Arrays.copyOf(bytes, field.length()));
    }

    /** A GID maps an IPv4 address into IPv6, and the IP CM header only puts zeros before it. */
    BigInteger address(byte[] address) {
        BigInteger bare = new BigInteger(1, address);
        return address.length == Integer.BYTES && !name.startsWith("ipcm.") ? bare.or(IPV4_MAPPED) : bare;
    }

    BigInteger read(byte[] bytes) {
        return holdsBytes()
                ? new BigInteger(1, field.readBytes(bytes, base))
                : BigInteger.valueOf(field.read(bytes, base)).and(ones());
    }

    void write(byte[] bytes, BigInteger value) {
        if (holdsBytes()) {
            // The extra bit makes the array exactly one byte longer than the field, whatever the value.
            byte[] marked = value.setBit(width()).toByteArray();
            field.writeBytes(bytes, base, Arrays.copyOfRange(marked, 1, marked.length));
        } else {
            field.write(bytes, base, value.longValue());
        }
    }

    String show(BigInteger value) {
        byte[] bytes = new byte[CmPacket.SIZE];
        MadHeader.MANAGEMENT_CLASS.write(bytes, CmPacket.MAD, MadHeader.CM_CLASS);
        write(bytes, value);
        return field.show(bytes, base);
    }
}
