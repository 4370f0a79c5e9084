package io.rocecm.capture.file;

import io.rocecm.capture.internal.PcapFormat;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;

/**
 * Records a transport's frames. Each is flushed at once, so the file is whole even if the process is killed. A frame
 * from a UDP socket has no Ethernet header, and gets one with zero addresses. Threads may share a tap. If the file
 * cannot be written, {@link #onFrame} throws {@link UncheckedIOException}.
 *
 * <p>A pipe or a stream that is slow holds the transport up for a quarter of a second in all. From then on frames wait
 * for it in a backlog of 8 MiB, and those that do not fit are {@linkplain #dropped dropped} whole.
 */
public final class PcapTap implements FrameTap {
    private final PcapWriter writer;
    private final InstantSource clock;

    /** The caller closes the writer, after the transport. */
    public PcapTap(PcapWriter writer, InstantSource clock) {
        this.writer = writer;
        this.clock = clock;
    }

    @Override
    public void onFrame(Direction direction, Frame frame) {
        try {
            writer.offer(PcapFormat.record(clock.instant(), frame));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the capture: " + e.getMessage(), e);
        }
    }

    /** The frames that this tap, and any other of the same writer, left out because the stream did not take them. */
    public long dropped() {
        return writer.dropped();
    }
}
