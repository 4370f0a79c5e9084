package io.rocecm.capture.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.capture.internal.Outlet;
import io.rocecm.capture.internal.PcapFormat;
import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PcapTapTest {
    private static final InstantSource CLOCK = InstantSource.fixed(Instant.EPOCH);

    private final Frame frame = Frames.cm(Rtu.builder().build()).build();
    private final int recordBytes = PcapFormat.record(Instant.EPOCH, frame).length;
    private final CompletableFuture<Boolean> resumed = new CompletableFuture<>();
    private final ByteArrayOutputStream paused = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            resumed.join();
            super.write(bytes, offset, length);
        }
    };

    @Test
    void aPausedStreamLosesWholeFramesPastTheBacklogAndThenGetsMore() throws IOException {
        int offered = 2 * Outlet.BACKLOG_BYTES / recordBytes;
        PcapWriter writer = PcapWriter.create(paused);
        PcapTap tap = new PcapTap(writer, CLOCK);
        for (int i = 0; i < offered; i++) {
            tap.onFrame(FrameTap.Direction.SENT, frame);
        }
        long kept = offered - tap.dropped();
        resumed.complete(true);
        writer.flush();
        tap.onFrame(FrameTap.Direction.SENT, frame);
        writer.close();

        assertThat(kept * recordBytes).isBetween(Outlet.BACKLOG_BYTES * 9L / 10, (long) Outlet.BACKLOG_BYTES);
        assertThat(paused.size()).isEqualTo(PcapFormat.FILE_HEADER_BYTES + (kept + 1) * recordBytes);
    }

    @Test
    void aFileHasEachFrameAtOnce(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("frames.pcap");
        try (PcapWriter writer = PcapWriter.create(file)) {
            new PcapTap(writer, CLOCK).onFrame(FrameTap.Direction.SENT, frame);

            assertThat(file).hasSize(PcapFormat.FILE_HEADER_BYTES + recordBytes);
        }
    }

    @Test
    void aFailedWriteReachesTheTapAndTheOwner() throws IOException {
        OutputStream broken = OutputStream.nullOutputStream();
        broken.close();
        PcapWriter writer = PcapWriter.create(broken);
        PcapTap tap = new PcapTap(writer, CLOCK);

        assertThatThrownBy(() -> {
                    while (true) {
                        tap.onFrame(FrameTap.Direction.SENT, frame);
                    }
                })
                .isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(writer::close).isInstanceOf(IOException.class);
    }
}
