package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.PcapWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.pcap4j.core.NotOpenException;
import org.pcap4j.core.PcapHandle;
import org.pcap4j.core.PcapNativeException;
import org.pcap4j.core.Pcaps;

/** pcap4j reads files through libpcap, which defines the format. */
class Pcap4jReaderIT {
    @ParameterizedTest
    @MethodSource("io.rocecm.interop.TsharkFieldsIT#captures")
    void bothReadTheSameFrames(Path capture) throws IOException, PcapNativeException, NotOpenException {
        assertThat(compare(capture)).isPositive();
    }

    @Test
    void libpcapReadsWhatWeWrite(@TempDir Path scratch) throws IOException, PcapNativeException, NotOpenException {
        Path file = scratch.resolve("written.pcap");
        Random random = new Random(1);
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (int length : new int[] {14, 61, 322, 9018, 300_000}) {
                byte[] frame = new byte[length];
                random.nextBytes(frame);
                writer.write(Instant.ofEpochSecond(1_700_000_000, random.nextInt(1_000_000_000)), frame);
            }
        }

        assertThat(compare(file)).isEqualTo(5);
    }

    private static long compare(Path file) throws IOException, PcapNativeException, NotOpenException {
        try (PcapHandle theirs = Pcaps.openOffline(file.toString(), PcapHandle.TimestampPrecision.NANO);
                CaptureReader ours = CaptureReader.open(file)) {
            while (ours.next()) {
                CapturedFrame frame = ours.frame();
                assertThat(frame.toByteArray()).as("%s", frame).isEqualTo(theirs.getNextRawPacket());
                assertThat(frame.time()).isEqualTo(theirs.getTimestamp().toInstant());
                assertThat(frame.originalLength()).isEqualTo(theirs.getOriginalLength());
                assertThat(frame.linkTypeCode()).isEqualTo(theirs.getDlt().value());
            }
            assertThat(theirs.getNextRawPacket()).isNull();
            return ours.frame().number();
        }
    }
}
