package io.rocecm.host;

import io.rocecm.capture.file.PcapTap;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.transport.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** A pcap file of a live transport's frames, or none. The file is replaced by the first frame, or at the end. */
public final class Recording implements Closeable {
    static final Recording NONE = new Recording(null);

    private record Open(RecordingFile file, PcapWriter writer, PcapTap tap) {}

    private final @Nullable Open open;

    private Recording(@Nullable Open open) {
        this.open = open;
    }

    /** Records nothing if the path is null. */
    public static Recording open(@Nullable Path path, InstantSource clock) throws IOException {
        if (path == null) {
            return NONE;
        }
        RecordingFile file = new RecordingFile(path);
        PcapWriter writer = PcapWriter.create(file);
        return new Recording(new Open(file, writer, new PcapTap(writer, clock)));
    }

    public Transport tap(Transport wire) {
        return open == null ? wire : wire.tappedBy(open.tap);
    }

    /** Replaces the file now. */
    public void start() throws IOException {
        if (open != null) {
            open.writer.flush();
        }
    }

    /** Leaves the file as it was, unless it has been replaced already. */
    public void spare() {
        if (open != null) {
            open.file.spare();
        }
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.writer.close();
        }
    }
}
