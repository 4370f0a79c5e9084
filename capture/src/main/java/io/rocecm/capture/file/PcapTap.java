package io.rocecm.capture.file;

import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.FrameTap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;

/**
 * Records a transport's frames. Each is flushed at once, so the file is whole even if the process is killed. A frame
 * from a UDP socket has no Ethernet header, and gets one with zero addresses. Threads may share a tap. If the file
 * cannot be written, {@link #onFrame} throws {@link UncheckedIOException}.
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
        Frame whole = frame.ethernet().isPresent()
                ? frame
                : frame.toBuilder()
                        .ethernet(Mac.ZERO, Mac.ZERO)
                        .icrc(frame.icrc())
                        .build();
        try {
            writer.write(clock.instant(), whole.toBytes());
            writer.flush();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the capture: " + e.getMessage(), e);
        }
    }
}
