package io.rocecm.transport.internal;

import io.rocecm.api.MacAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Vlan;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalInt;

/** Puts Ethernet headers and VLAN tags on bytes. Building a frame anew would repair checksums that a test has made wrong. */
public final class LinkHeaders {
    private static final int MAC_BYTES = 12;

    private LinkHeaders() {}

    public static Frame addressed(Frame packet, MacAddress from, MacAddress to) {
        int etherType = packet.ip().version() == 4 ? Ethernet.TYPE_IPV4 : Ethernet.TYPE_IPV6;
        return Frame.decodeEthernet(addressed(packet.toBytes(), etherType, from, to))
                .orElseThrow();
    }

    public static byte[] addressed(byte[] packet, int etherType, MacAddress from, MacAddress to) {
        Ethernet header = Ethernet.builder()
                .source(Mac.of(from.bits()))
                .destination(Mac.of(to.bits()))
                .etherType(etherType)
                .build();
        return splice(packet, 0, header.toBytes());
    }

    public static Frame tagged(Frame frame, int vlan, int priority) {
        return Frame.decodeEthernet(tagged(frame.toBytes(), vlan, priority)).orElseThrow();
    }

    public static byte[] tagged(byte[] frame, int vlan, int priority) {
        Vlan tag = Vlan.builder().id(vlan).priority(priority).build();
        return splice(
                frame,
                MAC_BYTES,
                ByteBuffer.allocate(Vlan.SIZE)
                        .putShort((short) Ethernet.TYPE_VLAN)
                        .put(tag.toBytes(), 0, 2)
                        .array());
    }

    /** A tag with id 0 carries only a priority. */
    public static boolean isOnVlan(List<Vlan> tags, OptionalInt vlan) {
        return tags.size() <= 1 && (tags.isEmpty() ? 0 : tags.get(0).id()) == vlan.orElse(0);
    }

    private static byte[] splice(byte[] old, int offset, byte[] inserted) {
        return ByteBuffer.allocate(old.length + inserted.length)
                .put(old, 0, offset)
                .put(inserted)
                .put(old, offset, old.length - offset)
                .array();
    }
}
