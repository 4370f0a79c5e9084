package io.rocecm.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rocecm.capture.internal.Outlet;
import io.rocecm.capture.internal.PcapFormat;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.host.evidence.EachFrameOnce;
import io.rocecm.transport.Transport;
import io.rocecm.transport.sim.Bench;
import io.rocecm.transport.sim.BenchWire;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * A pcap file, a file of register writes, or none. The file is replaced by the first record, or at the end. The operator
 * hears of records that are dropped and of a write that fails; neither stops the caller.
 */
public final class Recording implements AutoCloseable {
    static final Recording NONE = new Recording(null);

    private record Target(Path path, RecordingFile file, String records, Operator operator) implements Outlet.Observer {
        @Override
        public void dropping() {
            operator.warn(path + " is not being read, so " + records + " are being dropped from it");
        }

        @Override
        public void dropped(long count) {
            operator.warn(path + " was not read in time; " + records + " dropped: " + count);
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
        return open(path, PcapFormat.fileHeader(), "frames", operator);
    }

    private static Recording open(@Nullable Path path, byte[] header, String records, Operator operator)
            throws IOException {
        if (path == null) {
            return NONE;
        }
        Target target = new Target(path, new RecordingFile(path, header), records, operator);
        return new Recording(new Open(target, new Outlet(target.file, target)));
    }

    /** For a protocol that cannot wait for a reader. A regular file has none, and gets each frame at once. */
    public static Recording live(@Nullable Path path, Operator operator) throws IOException {
        return offline(path, operator).withoutWaiting();
    }

    /** As {@link #live}, for the lines that a bench replays. */
    static Recording ofRegisters(@Nullable Path path, Operator operator) throws IOException {
        return open(path, new byte[0], "writes", operator).withoutWaiting();
    }

    private Recording withoutWaiting() {
        if (open != null && !open.target.file.isRegular()) {
            open.outlet.stopWaiting();
        }
        return this;
    }

    public Transport tap(Transport wire, InstantSource clock) {
        if (open != null && wire instanceof BenchWire bench) {
            Outlet outlet = open.outlet;
            bench.recordWith(frame -> outlet.write(PcapFormat.record(clock.instant(), frame)));
            return wire;
        }
        return open == null
                ? wire
                : wire.tappedBy(new EachFrameOnce((direction, frame) -> add(clock.instant(), frame)));
    }

    public void add(Instant time, Frame frame) {
        if (open != null) {
            open.outlet.write(PcapFormat.record(time, frame));
        }
    }

    void add(RegisterWrite write) {
        if (open != null) {
            open.outlet.write((Bench.writeLine(write.offset(), write.value()) + "\n").getBytes(US_ASCII));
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
