package io.rocecm.capture.file;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaptureReaderTest {
    private static final byte[] DATA = {1, 2, 3, 4, 5};

    static List<CapturedFrame> read(byte[] file) throws IOException {
        List<CapturedFrame> frames = new ArrayList<>();
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file))) {
            while (reader.next()) {
                frames.add(reader.frame().copy());
            }
        }
        return frames;
    }

    /** A pipe whose writer has sent {@code sent} and is still running: reading on would block. */
    static InputStream livePipe(byte[] sent) {
        return new SequenceInputStream(new ByteArrayInputStream(sent), new InputStream() {
            @Override
            public int read() {
                throw new AssertionError("waited for bytes that the frame does not need");
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"a1b2c3d4, 0, 7000", "a1b23c4d, 0, 7", "a1b2cd34, 8, 7000"})
    void readsPcapInEachMagicAndByteOrder(String magic, int extraHeader, long nanos) throws IOException {
        for (ByteOrder order : List.of(BIG_ENDIAN, LITTLE_ENDIAN)) {
            ByteBuffer file = ByteBuffer.allocate(45 + extraHeader).order(order);
            file.putInt(HexFormat.fromHexDigits(magic)).putShort((short) 2).putShort((short) 4);
            file.putLong(0).putInt(5).putInt(0x24000065);
            file.putInt(0x90000000).putInt(7).putInt(5).putInt(60);
            file.put(new byte[extraHeader]).put(DATA);

            CapturedFrame frame = read(file.array()).get(0);

            assertThat(frame.time()).isEqualTo(Instant.ofEpochSecond(0x90000000L, nanos));
            assertThat(frame.linkType()).isEqualTo(LinkType.RAW_IP);
            assertThat(frame.toByteArray()).isEqualTo(DATA);
            assertThat(frame.originalLength()).isEqualTo(60);
        }
    }

    @Test
    void writesNanosecondEthernetPcap() throws IOException {
        assertThat(HexFormat.of().formatHex(pcap(1)))
                .isEqualTo("4d3cb2a1" + "02000400" + "0000000000000000" + "00000400" + "01000000" + "01000000"
                        + "15cd5b07" + "05000000" + "05000000" + "0102030405");
    }

    @Test
    void writerRefusesATimeThatPcapCannotHold() throws IOException {
        try (PcapWriter writer = PcapWriter.create(new ByteArrayOutputStream())) {
            assertThatThrownBy(() -> writer.write(Instant.ofEpochSecond(-1), DATA))
                    .hasMessageContaining("1970 to 2106");
        }
    }

    @Test
    void readsPastItsBufferAndAcrossJoinedFiles() throws IOException {
        List<CapturedFrame> frames = read(join(pcap(20_000), pcap(0), pcap(2)));

        assertThat(frames).hasSize(20_002).allMatch(frame -> Arrays.equals(frame.toByteArray(), DATA));
        assertThat(frames.get(20_001).number()).isEqualTo(20_002);
    }

    @Test
    void readsSectionsInterfacesAndEveryPacketBlock() throws IOException {
        List<CapturedFrame> frames = read(mixedPcapng());

        assertThat(frames).allMatch(frame -> Arrays.equals(frame.toByteArray(), DATA));
        assertThat(frames).extracting(CapturedFrame::number).containsExactly(1L, 2L, 4L, 5L);
        assertThat(frames).extracting(CapturedFrame::interfaceId).containsExactly(1, 0, 0, 2);
        assertThat(frames).extracting(CapturedFrame::linkTypeCode).containsExactly(276, 1, 1, 247);
        assertThat(frames).extracting(CapturedFrame::hasTime).containsExactly(true, true, false, true);
        assertThat(frames)
                .extracting(CapturedFrame::timeNanos)
                .containsExactly(1_700_000_000_123_456_789L, 5_000L, 0L, 101_500_000_000L);
    }

    @ParameterizedTest
    @CsvSource({"0, 3, 3000000000", "12, 1000000001999, 1000000001", "168, 1649267441664, 1500000000"})
    void convertsEachTimeResolution(int resolution, long ticks, long nanos) throws IOException {
        byte[] file = join(section(BIG_ENDIAN), port(BIG_ENDIAN, 1, resolution, 0), packet(BIG_ENDIAN, 6, 0, ticks));

        assertThat(read(file).get(0).timeNanos()).isEqualTo(nanos);
    }

    @Test
    void takesTheFinerTimeOfAnErfRecord() throws IOException {
        byte[] file = HexFormat.of()
                .parseHex("a1b2c3d400020004" + "00".repeat(12) + "000000c5" + "00000009" + "0007a120"
                        + "0000000800000008" + "0500008009000000");

        assertThat(read(file).get(0).time()).isEqualTo(Instant.ofEpochSecond(9, 500_000_001));
    }

    @Test
    void readsEveryMemberOfGzip() throws IOException {
        byte[] file = pcap(3);
        InputStream members = new SequenceInputStream(
                new ByteArrayInputStream(gzip(Arrays.copyOf(file, 50))),
                new ByteArrayInputStream(gzip(Arrays.copyOfRange(file, 50, file.length))));
        try (CaptureReader reader = CaptureReader.open(members)) {
            assertThat(List.of(reader.next(), reader.next(), reader.next(), reader.next()))
                    .containsExactly(true, true, true, false);
            assertThat(reader.truncation()).isEmpty();
        }
    }

    @Test
    void givesTheWholeFramesOfACutFileAndSaysSo() throws IOException {
        byte[] gzipped = gzip(pcap(2));
        for (int length = 46; length < 66; length++) {
            assertThat(truncation(Arrays.copyOf(pcap(2), length)))
                    .isEqualTo("The capture ends inside the record at offset 45, after frame 1.");
        }
        assertThat(truncation(Arrays.copyOf(mixedPcapng(), mixedPcapng().length - 1)))
                .endsWith("after frame 4.");
        assertThat(truncation(Arrays.copyOf(gzipped, gzipped.length - 3)))
                .isEqualTo("The gzip data ends early, after frame 2.");
    }

    @Test
    void deliversAFrameWithoutWaitingForTheNext() throws IOException {
        byte[] pcapng = join(section(BIG_ENDIAN), port(BIG_ENDIAN, 1, 6, 0), packet(BIG_ENDIAN, 6, 0, 0));

        assertThat(CaptureReader.open(livePipe(pcap(1))).next()).isTrue();
        assertThat(CaptureReader.open(livePipe(pcapng)).next()).isTrue();
    }

    @Test
    void refusesWithTheOffset() throws IOException {
        byte[] huge = pcap(2);
        huge[56] = (byte) 0x80;

        assertThatThrownBy(() -> read(huge)).hasMessageStartingWith("offset 53: a frame of 2147483653 bytes");
        assertThatThrownBy(() -> read(new byte[0])).hasMessage("offset 0: the input is empty");
        assertThatThrownBy(() -> read(new byte[99])).hasMessageStartingWith("offset 0: not a capture");
        assertThatThrownBy(() -> read(HexFormat.of().parseHex("504b030400"))).hasMessageContaining("zip archive");
        assertThatThrownBy(() -> read(join(section(BIG_ENDIAN), packet(BIG_ENDIAN, 6, 3, 0))))
                .hasMessageStartingWith("offset 36: a frame belongs to interface 3");
    }

    @Test
    void damageIsEitherReadOrRefused() throws IOException {
        Random random = new Random(1);
        for (byte[] sound : List.of(pcap(3), mixedPcapng(), gzip(pcap(3)))) {
            for (int i = 0; i < 500; i++) {
                byte[] file = sound.clone();
                file[random.nextInt(file.length)] = (byte) random.nextInt();
                Throwable thrown = catchThrowable(() -> read(file));
                assertThat(thrown == null || thrown instanceof CaptureFormatException)
                        .as("%s", thrown)
                        .isTrue();
            }
        }
    }

    private static String truncation(byte[] file) throws IOException {
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file))) {
            while (reader.next()) {
                assertThat(reader.frame().toByteArray()).isEqualTo(DATA);
            }
            return reader.truncation().orElseThrow();
        }
    }

    private static byte[] pcap(int frames) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (PcapWriter writer = PcapWriter.create(out)) {
            for (int i = 0; i < frames; i++) {
                writer.write(Instant.ofEpochSecond(1, 123_456_789), DATA);
            }
        }
        return out.toByteArray();
    }

    static byte[] mixedPcapng() {
        return join(
                section(LITTLE_ENDIAN),
                block(LITTLE_ENDIAN, 1, body(LITTLE_ENDIAN).putInt(1).putInt(0)),
                port(LITTLE_ENDIAN, 276, 9, 0),
                packet(LITTLE_ENDIAN, 6, 1, 1_700_000_000_123_456_789L),
                block(LITTLE_ENDIAN, 4, body(LITTLE_ENDIAN).putInt(0)),
                packet(LITTLE_ENDIAN, 2, 0, 5),
                block(LITTLE_ENDIAN, 0xBAD, body(LITTLE_ENDIAN).putInt(0)),
                block(LITTLE_ENDIAN, 3, body(LITTLE_ENDIAN).putInt(5).put(DATA)),
                section(BIG_ENDIAN),
                port(BIG_ENDIAN, 247, 0x80 | 10, 100),
                packet(BIG_ENDIAN, 6, 0, 1536));
    }

    private static byte[] section(ByteOrder order) {
        return block(
                order,
                0x0A0D0D0A,
                body(order).putInt(0x1A2B3C4D).putChar('\1').putChar('\0').putLong(-1));
    }

    private static byte[] port(ByteOrder order, int linkType, int resolution, long offsetSeconds) {
        ByteBuffer body = body(order).putChar((char) linkType).putChar('\0').putInt(0);
        body.putChar((char) 9).putChar('\1').put(new byte[] {(byte) resolution, 0, 0, 0});
        return block(order, 1, body.putChar((char) 14).putChar((char) 8).putLong(offsetSeconds));
    }

    private static byte[] packet(ByteOrder order, int type, int port, long ticks) {
        ByteBuffer body = body(order).putInt(port).putInt((int) (ticks >>> 32)).putInt((int) ticks);
        return block(order, type, body.putInt(5).putInt(5).put(DATA));
    }

    private static ByteBuffer body(ByteOrder order) {
        return ByteBuffer.allocate(64).order(order);
    }

    private static byte[] block(ByteOrder order, int type, ByteBuffer body) {
        int length = 12 + (body.position() + 3) / 4 * 4;
        ByteBuffer block = ByteBuffer.allocate(length).order(order);
        return block.putInt(type)
                .putInt(length)
                .put(body.flip())
                .putInt(length - 4, length)
                .array();
    }

    static byte[] gzip(byte[] data) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(out)) {
            gzip.write(data);
        }
        return out.toByteArray();
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
