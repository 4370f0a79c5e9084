package io.rocecm.capture.packet;

import io.netty.util.NetUtil;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.codec.Mac;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;

/** Builds inputs for tests. */
public final class Frames {
    public static final InetAddress CLIENT = NetUtil.createInetAddressFromIpAddressString("192.0.2.1");
    public static final InetAddress SERVER = NetUtil.createInetAddressFromIpAddressString("192.0.2.2");

    public static final String MACS = "020000000002 020000000001";
    /** An address without its last byte. */
    public static final String IPV6_PREFIX = "20010db80000000000000000000000";

    private Frames() {}

    /** From the server to the client. */
    public static byte[] ipv4(int protocol, byte[] payload) {
        return join(
                MACS,
                "0800 4500 %04x 0000 0000 40%02x 0000 c0000202 c0000201".formatted(20 + payload.length, protocol),
                payload);
    }

    public static byte[] ipv6(int protocol, byte[] payload) {
        return join(
                MACS,
                "86dd 60000000 %04x %02xff".formatted(payload.length, protocol),
                IPV6_PREFIX + "01",
                IPV6_PREFIX + "02",
                payload);
    }

    public static FrameBuilder between(InetAddress source, InetAddress destination) {
        return Frame.builder().ethernet(Mac.of(1), Mac.of(2)).addresses(source, destination);
    }

    public static FrameBuilder cm(CmMessage message) {
        return between(CLIENT, SERVER).mad(Mad.of(7, message));
    }

    public static byte[] join(Object... hexOrBytes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Object part : hexOrBytes) {
            out.writeBytes(part instanceof String hex ? HexFormat.of().parseHex(hex.replace(" ", "")) : (byte[]) part);
        }
        return out.toByteArray();
    }

    public static byte[] from(byte[] bytes, int offset) {
        return Arrays.copyOfRange(bytes, offset, bytes.length);
    }

    public static Packet dissect(LinkType linkType, byte[] bytes) {
        return new Dissector().dissect(CapturedFrame.of(1, 0, linkType, bytes));
    }

    public static Packet dissect(FrameBuilder frame) {
        return dissect(LinkType.ETHERNET, frame.build().toBytes());
    }

    /** Dissects the frame as a pcap with this snap length holds it. */
    public static Packet snapped(byte[] ethernet, int snapLength) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (PcapWriter writer = PcapWriter.create(out)) {
            writer.write(Instant.EPOCH, Arrays.copyOf(ethernet, snapLength));
        }
        byte[] file = out.toByteArray();
        ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).putInt(36, ethernet.length);
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file))) {
            reader.next();
            return new Dissector().dissect(reader.frame()).copy();
        }
    }
}
