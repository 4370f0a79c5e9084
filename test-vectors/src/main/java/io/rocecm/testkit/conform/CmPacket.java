package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Opcode;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A CM packet from its BTH on, as plain bytes. Unlike the codec's values it can be wrong in any way, so that a scenario can
 * send a broken one and report on one that it receives.
 */
final class CmPacket implements Packet {
    static final int FACTS_SIZE = 4;
    static final int BTH = FACTS_SIZE;
    static final int DETH = BTH + Bth.SIZE;
    static final int MAD = DETH + Deth.SIZE;
    static final int BODY = MAD + MadHeader.SIZE;
    static final int SIZE = MAD + Mad.SIZE;

    final MessageType type;
    private final byte[] bytes;

    private CmPacket(MessageType type, byte[] bytes) {
        this.type = type;
        this.bytes = bytes;
    }

    /** Correct headers, and a body with only the codec's constants. */
    static CmPacket blank(MessageType type) {
        byte[] bytes = new byte[SIZE];
        Bth.builder().build().copyTo(bytes, BTH);
        Deth.builder().build().copyTo(bytes, DETH);
        System.arraycopy(Mad.of(0, type.builder().build()).toBytes(), 0, bytes, MAD, Mad.SIZE);
        return new CmPacket(type, bytes).set(Slot.LENGTH.name(), Mad.SIZE);
    }

    /** Empty for data traffic. Either the queue pair or the Q_Key may be wrong, and the packet still counts. */
    static Optional<CmPacket> of(Frame frame) {
        byte[] payload = frame.udpPayload();
        int carried = payload.length - Icrc.SIZE - frame.bth().padCount();
        int length = carried - Bth.SIZE - Deth.SIZE;
        byte[] bytes = new byte[SIZE];
        System.arraycopy(payload, 0, bytes, BTH, Math.min(carried, SIZE - BTH));
        boolean forCm =
                frame.bth().destinationQp() == Bth.CM_QP || Deth.QUEUE_KEY.readInt(bytes, DETH) == Deth.CM_QUEUE_KEY;
        if (!forCm || length < MadHeader.SIZE) {
            return Optional.empty();
        }
        MessageType type = MessageType.of(MadHeader.CM_CLASS, MadHeader.ATTRIBUTE_ID.readInt(bytes, MAD));
        return Optional.of(new CmPacket(type, bytes)
                .set(Slot.LENGTH.name(), length)
                .set(Slot.ICRC.name(), frame.hasValidIcrc() ? 0 : 1)
                .set(Slot.IP_CHECKSUM.name(), frame.hasValidIpChecksum() ? 0 : 1));
    }

    /** The same bytes follow the BTH whatever its opcode says of them. */
    Frame toFrame(FrameBuilder frame) {
        Bth bth = Bth.decode(bytes, BTH).orElseThrow();
        byte[] cut = Arrays.copyOf(bytes, MAD + get(Slot.LENGTH).intValue());
        int next = DETH;
        for (ExtensionHeader header : Opcode.of(bth.opcode()).headers()) {
            frame.extension(header, Arrays.copyOfRange(cut, next, next + header.size()));
            next += header.size();
        }
        Frame good = frame.bth(bth)
                .payload(Arrays.copyOfRange(cut, next, cut.length))
                .build();
        if (get(Slot.ICRC).signum() == 0) {
            return good;
        }
        // One wrong bit is caught even by a receiver that has to solve for the IPv4 identification.
        return frame.icrc(good.icrc() ^ 1).build();
    }

    CmPacket copy() {
        return new CmPacket(type, bytes.clone());
    }

    boolean has(String name) {
        return Slot.find(type, name).isPresent();
    }

    BigInteger get(Slot slot) {
        return slot.read(bytes);
    }

    long get(String name) {
        return get(Slot.of(type, name)).longValue();
    }

    CmPacket set(Slot slot, BigInteger value) {
        slot.write(bytes, value.and(slot.ones()));
        return this;
    }

    /** Does nothing if this type of message has no such field. */
    CmPacket set(String name, long value) {
        Slot.find(type, name).ifPresent(slot -> set(slot, BigInteger.valueOf(value)));
        return this;
    }

    /** Sets every timeout of a REQ. */
    CmPacket withTimeouts(int code) {
        return set("localResponseTimeout", code)
                .set("remoteResponseTimeout", code)
                .set("primaryPath.ackTimeout", code);
    }

    /** A retransmission has the same MAD, though its BTH may differ. */
    boolean repeats(CmPacket other) {
        return Arrays.equals(bytes, MAD, SIZE, other.bytes, MAD, SIZE);
    }

    /** Puts "a" or "an" before a text that starts with a message's type, as the types are spoken. */
    static String one(Object title) {
        return (title.toString().matches("(MRA|RTU|APR|ACK|ATOMIC|RNR|UNKNOWN).*") ? "an " : "a ") + title;
    }

    /** The type, and for a refusal its reason. */
    @Override
    public String title() {
        if (type != MessageType.REJ) {
            return type.name();
        }
        Slot reason = Slot.of(type, "reason");
        return "REJ with reason " + reason.show(get(reason));
    }

    /** The title and the ids. */
    @Override
    public String toString() {
        return title()
                + Stream.of("localCommId", "remoteCommId", "localQpn", "remoteQpn")
                        .flatMap(name -> Slot.find(type, name).stream())
                        .map(slot -> " " + slot.name() + "=" + slot.show(get(slot)))
                        .collect(Collectors.joining());
    }
}
