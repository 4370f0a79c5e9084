package io.rocecm.codec;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Jazzer's target: any bytes, at any of the layers where decoding can start, are refused with a reason or give a value
 * that prints and encodes to the same bytes.
 */
public final class FrameFuzzer {
    private FrameFuzzer() {}

    /** Seeds the corpus with the first frames of each recording of Linux, from each layer on. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        for (String name : Captures.names()) {
            for (byte[] packet : Captures.packets(name).stream().limit(8).toList()) {
                for (Frame frame :
                        Frame.decodeEthernet(packet).toOptional().stream().toList()) {
                    byte[] fromIp = frame.toBuilder().withoutEthernet().build().toBytes();
                    for (byte[] seed : List.of(packet, fromIp, frame.udpPayload(), frame.payload())) {
                        Files.write(corpus.resolve("seed" + Arrays.hashCode(seed)), seed);
                    }
                }
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        for (Decoded<Frame> decoded : List.of(Frame.decodeEthernet(input), Frame.decodeIp(input))) {
            for (Frame frame : valueOf(decoded)) {
                require(startsWith(input, frame.toBytes()), "a frame keeps its bytes");
                examine(frame);
            }
        }
        for (Decoded<Frame> decoded :
                List.of(Frame.decodeEthernetWithoutIcrc(input), Frame.decodeIpWithoutIcrc(input))) {
            for (Frame frame : valueOf(decoded)) {
                require(startsWith(input, frame.toBytesWithoutIcrc()), "a frame without an ICRC keeps its bytes");
                require(frame.hasValidIcrc(), "a missing ICRC is filled in");
            }
        }
        for (String loopback : List.of("127.0.0.1", "::1")) {
            InetAddress address = InetAddress.getByName(loopback);
            for (Frame frame : valueOf(Frame.decodeDatagram(new InetSocketAddress(address, 49152), address, input))) {
                require(Arrays.equals(input, frame.udpPayload()), "a datagram keeps its bytes");
                require(frame.hasValidIcrc(), "a datagram's ICRC is checked");
                examine(frame);
            }
        }
        valueOf(Mad.decode(input)).forEach(mad -> examine(mad, input));
        examinePrivateData(input);
    }

    private static void examine(Frame frame) {
        require(!frame.toString().isEmpty(), "a frame prints");
        valueOf(frame.mad()).forEach(mad -> examine(mad, frame.payload()));
        Frame rebuilt = frame.toBuilder().icrc(frame.icrc()).build();
        require(Arrays.equals(rebuilt.udpPayload(), frame.udpPayload()), "rebuilding keeps the transport bytes");
        require(rebuilt.hasValidIpChecksum(), "rebuilding mends the IP checksum");
        require(rebuilt.expectedIcrc() == frame.expectedIcrc(), "rebuilding keeps all that the ICRC covers");
        if (frame.hasValidIpChecksum() && frame.udp().checksum() == 0) {
            require(rebuilt.equals(frame), "rebuilding keeps every byte");
        }
    }

    private static void examine(Mad mad, byte[] bytes) {
        require(Arrays.equals(Mad.of(mad.header(), mad.message()).toBytes(), bytes), "a MAD keeps its bytes");
        CmMessage message = mad.message();
        examine(message);
        for (Field field : message.fields()) {
            if (field.name().equals("privateData")) {
                examinePrivateData(message.getBytes(field));
            }
        }
    }

    private static void examinePrivateData(byte[] data) {
        for (Decoded<? extends View> decoded : List.of(
                IpCmHeader.decode(data), NvmeRequest.decode(data), NvmeAccept.decode(data), NvmeReject.decode(data))) {
            for (View view : valueOf(decoded)) {
                require(startsWith(data, view.toBytes()), "private data keeps its bytes");
                examine(view);
            }
        }
    }

    private static void examine(View view) {
        require(view.toBuilder().build().equals(view), "a builder starts from every bit");
        require(
                view.describe().chars().allMatch(c -> c == '\n' || !Character.isISOControl(c)),
                "no control character is printed");
    }

    private static <T> List<T> valueOf(Decoded<T> decoded) {
        if (decoded instanceof Decoded.Failure<T> failure) {
            require(!failure.error().toString().isEmpty(), "a refusal prints");
            return List.of();
        }
        return List.of(decoded.orElseThrow());
    }

    private static boolean startsWith(byte[] bytes, byte[] start) {
        return start.length <= bytes.length && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new AssertionError(rule);
        }
    }
}
