package io.rocecm.testkit.generate;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ip;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Suite;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * jqwik generators for every message and frame. Each field, reserved ones too, takes any value that fits it, with
 * jqwik's bias towards the edges, and shrinks towards zero. jqwik is an optional dependency: add it to use this class.
 */
@SuppressWarnings("exports") // Whoever uses this class requires jqwik for themselves.
public final class Generators {
    private Generators() {}

    /**
     * Generated tests of a listener, for {@code Conformance.run}. jqwik shrinks one by leaving out operations. With data,
     * they need a region and an echo.
     */
    public static Arbitrary<Scenario> scenarios(Suite suite) {
        return Arbitraries.integers().list().ofMaxSize(12).map(moves -> Scenario.generated(suite, moves));
    }

    /** Any header or message, from its builder: {@code views(Req::builder)}. */
    public static <T extends View> Arbitrary<T> views(Supplier<? extends AbstractBuilder<? extends T, ?>> builders) {
        List<Field> fields = builders.get().build().layout().allFields();
        List<Arbitrary<Object>> values = fields.stream().map(Generators::values).toList();
        return Combinators.combine(values).as(chosen -> {
            AbstractBuilder<? extends T, ?> builder = builders.get();
            for (int i = 0; i < fields.size(); i++) {
                if (chosen.get(i) instanceof byte[] bytes) {
                    builder.set(fields.get(i), bytes);
                } else {
                    builder.set(fields.get(i), (long) chosen.get(i));
                }
            }
            return builder.build();
        });
    }

    public static Arbitrary<CmMessage> messages(MessageType type) {
        return views(type::builder);
    }

    /** Messages of every type but {@link MessageType#UNKNOWN}. */
    public static Arbitrary<CmMessage> messages() {
        return Arbitraries.of(EnumSet.complementOf(EnumSet.of(MessageType.UNKNOWN)))
                .flatMap(Generators::messages);
    }

    /** {@link #messages()} with the usual header, and any transaction id. */
    public static Arbitrary<Mad> mads() {
        return Combinators.combine(Arbitraries.longs(), messages()).as(Mad::of);
    }

    /** {@link #mads()} for QP1 in Ethernet frames, IPv4 or IPv6, with up to two VLAN tags and a good ICRC. */
    public static Arbitrary<Frame> cmFrames() {
        return Combinators.combine(envelopes(), mads())
                .as((envelope, mad) -> envelope.toBuilder().mad(mad).build());
    }

    /** As {@link #cmFrames()}, but with any BTH, the headers that its opcode carries, and up to 300 bytes of payload. */
    public static Arbitrary<Frame> frames() {
        Arbitrary<Bth> headers = views(Bth::builder);
        return Combinators.combine(envelopes(), headers, bytes(64, 64), bytes(0, 300))
                .as((envelope, bth, filler, payload) -> {
                    FrameBuilder frame = envelope.toBuilder().bth(bth).payload(payload);
                    for (ExtensionHeader header : Opcode.of(bth.opcode()).headers()) {
                        frame.extension(header, Arrays.copyOf(filler, header.size()));
                    }
                    return frame.build();
                });
    }

    /** Ethernet frames with up to three header bytes changed, and often cut short. Some still decode. */
    public static Arbitrary<byte[]> damagedFrames() {
        Arbitrary<Map<Integer, Byte>> changes =
                Arbitraries.maps(upTo(110), Arbitraries.bytes()).ofMaxSize(3);
        return Combinators.combine(Arbitraries.oneOf(cmFrames(), frames()), changes, upTo(1000))
                .as((frame, changed, longest) -> {
                    byte[] bytes = frame.toBytes();
                    changed.forEach((offset, value) -> bytes[offset % bytes.length] = value);
                    return Arrays.copyOf(bytes, Math.min(bytes.length, longest));
                });
    }

    /** Frames of which only the layers below the BTH matter. */
    private static Arbitrary<Frame> envelopes() {
        Arbitrary<Ethernet> links = views(Ethernet::builder);
        Arbitrary<Vlan> tags = views(Vlan::builder);
        Arbitrary<Ip> networks = Arbitraries.oneOf(ipv4Headers(), ipv6Headers());
        return Combinators.combine(links, tags.list().ofMaxSize(2), networks, upTo(0xFFFF), Arbitraries.of(false, true))
                .as((link, vlans, ip, port, checksum) -> Frame.builder()
                        .ethernet(link.source(), link.destination())
                        .vlans(vlans)
                        .ip(ip)
                        .sourcePort(port)
                        .udpChecksum(checksum)
                        .mad(Mad.of(0, Rtu.builder().build()))
                        .build());
    }

    private static Arbitrary<Ip> ipv4Headers() {
        return Generators.<Ipv4>views(Ipv4::builder)
                .map(header -> header.toBuilder()
                        .set(Ipv4.MORE_FRAGMENTS, 0)
                        .set(Ipv4.FRAGMENT_OFFSET, 0)
                        .build());
    }

    private static Arbitrary<Ip> ipv6Headers() {
        return views(Ipv6::builder);
    }

    private static Arbitrary<Object> values(Field field) {
        if (!field.isNumber()) {
            return bytes(field.length(), field.length()).asGeneric();
        }
        return field.width() == Long.SIZE
                ? Arbitraries.longs().asGeneric()
                : Arbitraries.longs()
                        .between(0, -1L >>> (Long.SIZE - field.width()))
                        .asGeneric();
    }

    private static Arbitrary<byte[]> bytes(int fewest, int most) {
        return Arbitraries.bytes().array(byte[].class).ofMinSize(fewest).ofMaxSize(most);
    }

    private static Arbitrary<Integer> upTo(int most) {
        return Arbitraries.integers().between(0, most);
    }
}
