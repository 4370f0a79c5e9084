package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the recordings of Linux, which are all little-endian pcap files of Ethernet frames. */
final class Captures {
    private static final Path DIRECTORY = Path.of(System.getProperty("rocecm.root"), "testdata", "linux");

    private Captures() {}

    static List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(DIRECTORY)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".pcap"))
                    .sorted()
                    .toList();
        }
    }

    static List<byte[]> packets(String name) {
        try {
            ByteBuffer file =
                    ByteBuffer.wrap(Files.readAllBytes(DIRECTORY.resolve(name))).order(ByteOrder.LITTLE_ENDIAN);
            assertThat(file.getInt(0)).isEqualTo(0xA1B2C3D4);
            List<byte[]> packets = new ArrayList<>();
            file.position(24);
            while (file.hasRemaining()) {
                byte[] packet = new byte[file.getInt(file.position() + 8)];
                file.position(file.position() + 16).get(packet);
                packets.add(packet);
            }
            return packets;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T extends CmMessage> T first(String name, Class<T> type) {
        return packets(name).stream()
                .flatMap(packet -> Frame.decodeEthernet(packet).flatMap(Frame::mad).toOptional().stream())
                .map(mad -> mad.message())
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElseThrow();
    }
}
