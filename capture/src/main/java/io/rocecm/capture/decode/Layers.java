package io.rocecm.capture.decode;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.capture.packet.TcpFields;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Lists every field of a packet, from the codec's definitions. */
final class Layers {
    static final String RESERVED_PREFIX = "reserved@";

    private final Packet packet;
    private final List<DecodedLayer> layers = new ArrayList<>();

    private Layers(Packet packet) {
        this.packet = packet;
    }

    static List<DecodedLayer> of(Packet packet, boolean nvme) {
        Layers all = new Layers(packet);
        all.addOuterHeaders();
        all.addTransportHeaders();
        if (packet.kind() == Packet.Kind.CM) {
            all.addMad(nvme);
        } else if (packet.has(Layer.PAYLOAD)) {
            long length = packet.payloadLength();
            all.layers.add(new DecodedLayer(
                    "payload",
                    List.of(new DecodedField("length", length, length + " bytes"), bytes("data", packet.payload()))));
        }
        all.addIcrc();
        return List.copyOf(all.layers);
    }

    static List<DecodedLayer> of(Packet packet, MpaContent mpa) {
        Layers all = new Layers(packet);
        all.addOuterHeaders();
        all.layers.addAll(mpa.layers());
        return List.copyOf(all.layers);
    }

    private void addOuterHeaders() {
        add(Layer.ETHERNET, Ethernet.LAYOUT, packet.endOffset());
        for (int i = 0; i < packet.vlanCount(); i++) {
            DecodedLayer tag =
                    of(Vlan.LAYOUT, packet.bytes(), packet.offset(Layer.VLAN) + i * Vlan.SIZE, packet.endOffset());
            layers.add(i == 0 ? tag : new DecodedLayer(tag.name() + " " + (i + 1), tag.fields()));
        }
        add(Layer.LRH, Lrh.LAYOUT, packet.endOffset());
        add(Layer.GRH, Grh.LAYOUT, packet.endOffset());
        add(Layer.IPV4, Ipv4.LAYOUT, packet.endOffset());
        add(Layer.IPV6, Ipv6.LAYOUT, packet.endOffset());
        add(Layer.UDP, Udp.LAYOUT, packet.endOffset());
        add(Layer.TCP, TcpFields.LAYOUT, packet.endOffset());
    }

    private void addTransportHeaders() {
        if (!packet.has(Layer.BTH)) {
            return;
        }
        add(Layer.BTH, Bth.LAYOUT, packet.endOffset());
        for (ExtensionHeader header : packet.opcode().headers()) {
            int at = packet.offset(Layer.BTH) + packet.opcode().offsetOf(header);
            if (at + header.size() <= packet.endOffset()) {
                layers.add(extension(header, Arrays.copyOfRange(packet.bytes(), at, at + header.size())));
            }
        }
    }

    private static DecodedLayer extension(ExtensionHeader header, byte[] bytes) {
        return switch (header) {
            case DETH -> of(Deth.LAYOUT, bytes, 0, bytes.length);
            case RETH -> of(Reth.LAYOUT, bytes, 0, bytes.length);
            case AETH -> of(Aeth.LAYOUT, bytes, 0, bytes.length);
            default -> new DecodedLayer(header.name(), List.of(bytes("data", bytes)));
        };
    }

    private void addMad(boolean nvme) {
        int end = packet.offset(Layer.MAD) + packet.capturedPayloadLength();
        add(Layer.MAD, MadHeader.LAYOUT, end);
        add(Layer.MESSAGE, packet.messageType().layout(), end);
        PrivateData.ipCm(packet).ifPresent(layers::add);
        PrivateData.nvme(packet, nvme).map(Layers::of).ifPresent(layers::add);
    }

    private void addIcrc() {
        if (packet.has(Layer.ICRC)) {
            DecodedField icrc = field(Icrc.VALUE, packet.bytes(), packet.offset(Layer.ICRC));
            String text = icrc.text() + " (" + packet.icrcState().name().toLowerCase(Locale.ROOT) + ")";
            layers.add(
                    new DecodedLayer(Icrc.VALUE.layer(), List.of(new DecodedField(icrc.name(), icrc.value(), text))));
        }
    }

    private void add(Layer layer, Layout layout, int end) {
        if (packet.has(layer)) {
            layers.add(of(layout, packet.bytes(), packet.offset(layer), end));
        }
    }

    /** The fields of a header at {@code at}, as far as {@code end}. Of opaque bytes, a part is better than none. */
    static DecodedLayer of(Layout layout, byte[] bytes, int at, int end) {
        List<DecodedField> fields = new ArrayList<>();
        for (Field field : layout.allFields()) {
            int start = at + field.offset();
            if (start + field.length() <= end) {
                if (!field.name().startsWith(RESERVED_PREFIX) || !isZero(field, bytes, at)) {
                    fields.add(field(field, bytes, at));
                }
            } else if (start < end
                    && field.format().equals(Format.BYTES)
                    && layout.fields().contains(field)) {
                fields.add(bytes(field.name(), Arrays.copyOfRange(bytes, start, end)));
            }
        }
        return new DecodedLayer(layout.name(), fields);
    }

    /** A view may show a field better than the field alone can, as the IP CM header does its addresses. */
    static DecodedLayer of(View view) {
        List<DecodedField> fields = new ArrayList<>();
        for (DecodedField plain :
                of(view.layout(), view.toBytes(), 0, view.layout().size()).fields()) {
            String text = view.show(view.layout().field(plain.name()).orElseThrow());
            fields.add(text.equals(plain.text()) ? plain : new DecodedField(plain.name(), text, text));
        }
        return new DecodedLayer(view.layout().name(), fields);
    }

    static DecodedField bytes(String name, byte[] bytes) {
        if (bytes.length == 0) {
            return new DecodedField(name, "", "none");
        }
        return field(new Field("", name, 0, 8 * bytes.length, ByteOrder.BIG_ENDIAN, Format.BYTES), bytes, 0);
    }

    private static DecodedField field(Field field, byte[] bytes, int at) {
        String text = field.show(bytes, at);
        Object value;
        if (field.format().equals(Format.ADDRESS) || field.format().equals(Format.MAC)) {
            value = text;
        } else if (field.format().equals(Format.FLAG)) {
            value = field.read(bytes, at) != 0;
        } else if (field.width() <= Integer.SIZE && !field.format().equals(Format.BYTES)) {
            value = field.read(bytes, at);
        } else {
            // JSON readers round numbers past 53 bits, and fields this wide are names rather than amounts.
            value = HexFormat.of().formatHex(field.readBytes(bytes, at));
        }
        return new DecodedField(field.name(), value, text);
    }

    private static boolean isZero(Field field, byte[] bytes, int at) {
        return field.isNumber()
                ? field.read(bytes, at) == 0
                : PrivateData.significantLength(field.readBytes(bytes, at)) == 0;
    }
}
