package io.rocecm.host;

import io.rocecm.capture.internal.Outlet;
import io.rocecm.capture.internal.PcapFormat;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * A pcap file, or none. The file is replaced by the first frame, or at the end. The operator hears of frames that are
 * dropped and of a write that fails; neither stops the caller.
 */
public final class Recording implements AutoCloseable {
    static final Recording NONE = new Recording(null);

    private record Target(Path path, RecordingFile file, Operator operator) implements Outlet.Observer {
        @Override
        public void dropping() {
            operator.warn(path + " is not being read, so frames are being dropped from it");
        }

        @Override
        public void dropped(long frames) {
            operator.warn(path + " was not read in time; frames dropped: " + frames);
        }

        @Override
        public void failed(IOException fault) {
            operator.writeFailed(path + ": cannot be written: " + fault.getMessage());
        }
    }

    private record Open(Target target, Outlet outlet) {}

    private final @Nullable Open open;

    private Recording(@Nullable Open open) {
        this.open = open;
    }

    /** Waits for a slow reader, and so drops nothing. Records nothing if the path is null. */
    public static Recording offline(@Nullable Path path, Operator operator) throws IOException {
        if (path == null) {
            return NONE;
        }
        Target target = new Target(path, new RecordingFile(path), operator);
        return new Recording(new Open(target, new Outlet(target.file, target)));
    }

    /** For a protocol that cannot wait for a reader. A regular file has none, and gets each frame at once. */
    public static Recording live(@Nullable Path path, Operator operator) throws IOException {
        Recording recording = offline(path, operator);
        if (recording.open != null && !recording.open.target.file.isRegular()) {
            recording.open.outlet.stopWaiting();
        }
        return recording;
    }

    public Transport tap(Transport wire, InstantSource clock) {
        return open == null ? wire : wire.tappedBy((direction, frame) -> add(clock.instant(), frame));
    }

    public void add(Instant time, Frame frame) {
        if (open != null) {
            open.outlet.write(PcapFormat.record(time, frame));
        }
    }

    /** Replaces the file now. */
    public void start() {
        if (open != null) {
            open.outlet.write(new byte[0]);
        }
    }

    /** Leaves the file as it was, unless it has been replaced already. */
    public void spare() {
        if (open != null) {
            open.target.file.spare();
        }
    }

    /** Waits for the reader as long as the operator's patience lasts. */
    @Override
    public void close() {
        if (open == null) {
            return;
        }
        start();
        open.outlet.finish(open.target.operator.patience());
        try {
            open.target.file.close();
        } catch (IOException e) {
            open.target.failed(e);
        }
    }
}
