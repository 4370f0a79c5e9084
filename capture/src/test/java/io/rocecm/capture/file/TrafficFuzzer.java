package io.rocecm.capture.file;

import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Jazzer's target: any series of Ethernet frames passes an {@link Examination}. It reaches tunnels, pauses, ICMP, ARP and
 * the flows, where {@link CaptureFuzzer} mostly breaks the file or an ICRC. Each frame follows its length in two bytes
 * and the logarithm of its delay in one, and plain RoCE gets a right ICRC.
 */
public final class TrafficFuzzer {
    private static final int PREFIX_BYTES = 3;
    private static final int SEED_FRAMES = 16;

    private static final String V6 = Frames.IPV6_PREFIX;

    private TrafficFuzzer() {}

    /** Seeds the corpus with the start of each case of the flows, and with one frame in each wrapping. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        try (DirectoryStream<Path> cases =
                Files.newDirectoryStream(Path.of(System.getProperty("rocecm.root"), "testdata", "cases", "flows"))) {
            for (Path file : cases) {
                List<byte[]> frames = CaptureReaderTest.read(Files.readAllBytes(file)).stream()
                        .limit(SEED_FRAMES)
                        .map(CapturedFrame::toByteArray)
                        .toList();
                Files.write(corpus.resolve(file.getFileName()), series(frames));
            }
        }
        byte[] roce = Frames.cm(Rtu.builder().localCommId(1).build()).build().toBytes();
        byte[] ip = Frames.from(roce, Ethernet.SIZE);
        List<byte[]> wrapped = List.of(
                ipv4(17, "c000 17c1 0000 0000 0100 6558 00000100 00000000", roce),
                ipv4(47, "0000 0800", ip),
                ipv4(47, "b000 6558 00000000 00000001 00000002", roce),
                ipv4(47, "1000 88be 00000001 10010001 00000000", roce),
                ipv4(47, "1000 22eb 00000001 20010001 00000000 00000001 0000000000000000", roce),
                ipv4(4, "", ip),
                ipv4(1, "0304 0000 0000 05dc", ip),
                ipv6(0, "0400 0000 0000 0000", ip),
                ipv6(58, "02000000 00000500 60000000 1000 1140" + V6 + "02" + V6 + "03 c000 12b7", new byte[0]),
                ipv6(58, "87000000 00000000" + V6 + "09", new byte[0]),
                ipv6(58, "88000000 00000000" + V6 + "09", new byte[0]),
                Frames.join(Frames.MACS, "8100 6001 8808 0001 ffff"));
        for (int i = 0; i < wrapped.size(); i++) {
            Files.write(corpus.resolve("wrapped" + i), series(List.of(roce, wrapped.get(i), wrapped.get(i))));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        Examination examination = new Examination();
        ByteBuffer series = ByteBuffer.wrap(input);
        long nanos = 0;
        for (long number = 1; series.remaining() >= PREFIX_BYTES; number++) {
            int length = series.getChar();
            nanos += 1L << (series.get() & 31);
            byte[] frame = new byte[Math.min(length, series.remaining())];
            series.get(frame);
            if (Frame.decodeEthernetWithoutIcrc(frame) instanceof Decoded.Ok<Frame> sealed) {
                frame = sealed.value().toBytes();
            }
            examination.add(CapturedFrame.of(number, nanos, LinkType.ETHERNET, frame));
        }
        examination.finish();
    }

    private static byte[] series(List<byte[]> frames) {
        return Frames.join(frames.stream()
                .map(frame -> Frames.join("%04x 16".formatted(frame.length), frame))
                .toArray());
    }

    private static byte[] ipv4(int protocol, String header, byte[] rest) {
        return Frames.ipv4(protocol, Frames.join(header, rest));
    }

    private static byte[] ipv6(int protocol, String header, byte[] rest) {
        return Frames.ipv6(protocol, Frames.join(header, rest));
    }
}
