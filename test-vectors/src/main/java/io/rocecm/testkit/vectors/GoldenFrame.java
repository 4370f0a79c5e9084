package io.rocecm.testkit.vectors;

import io.rocecm.codec.View;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Vlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One frame with known bytes, and what a receiver should make of it. Immutable. */
public final class GoldenFrame {
    private final String name;
    private final String description;
    private final byte[] bytes;
    private final int ipOffset;
    private final List<View> layers;
    private final @Nullable String drop;

    /** The frame as built, or as spoilt afterwards in a way that leaves nothing to decode. */
    GoldenFrame(String name, String description, Frame frame, byte @Nullable [] spoilt, @Nullable String drop) {
        this.name = name;
        this.description = description;
        this.drop = drop;
        bytes = spoilt == null ? frame.toBytes() : spoilt;
        ipOffset = Ethernet.SIZE + frame.vlans().size() * Vlan.SIZE;
        layers = spoilt == null ? layersOf(frame) : List.of();
    }

    /** The CM's valid frames, then the broken ones. Later releases may add frames, but a name keeps its bytes. */
    public static List<GoldenFrame> all() {
        return Stream.concat(ValidFrames.all().stream(), BrokenFrames.all().stream())
                .toList();
    }

    /** Data packets, ACKs, NAKs and CNPs, on the connection that the CM's frames make. A name keeps its bytes. */
    public static List<GoldenFrame> data() {
        return DataFrames.all();
    }

    /** Lower-case letters, digits and hyphens, such as {@code req-ipv6}. */
    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    /** The bytes from the Ethernet or the IP header, with or without the last four. Lengths always count the ICRC. */
    public byte[] bytes(boolean withEthernet, boolean withIcrc) {
        return Arrays.copyOfRange(bytes, withEthernet ? 0 : ipOffset, bytes.length - (withIcrc ? 0 : Icrc.SIZE));
    }

    /** The expected headers and message in wire order; none if the frame is {@code malformed}. */
    public List<View> layers() {
        return layers;
    }

    /** Why our endpoints drop the frame unanswered, as their {@code dropped.} counters name it. Empty if it is valid. */
    public Optional<String> drop() {
        return Optional.ofNullable(drop);
    }

    private static List<View> layersOf(Frame frame) {
        List<View> layers = new ArrayList<>(frame.headers());
        frame.mad().toOptional().ifPresent(mad -> {
            layers.add(mad.header());
            layers.add(mad.message());
            if (mad.message() instanceof Req req && ServiceId.isIpCm(req.serviceId())) {
                IpCmHeader.decode(req.privateData()).toOptional().ifPresent(layers::add);
            }
        });
        return List.copyOf(layers);
    }

    @Override
    public String toString() {
        return name;
    }
}
