package io.rocecm.host.evidence;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rocecm.capture.internal.Outlet;
import io.rocecm.capture.internal.PcapFormat;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.host.Operator;
import io.rocecm.transport.FrameTap;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What is kept for asking later why something failed: recent CM frames, and registers. The loop never waits for the disk. */
public final class CaptureFolder implements FrameTap, Closeable {
    private static final int DUMPS_KEPT = 256;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Path folder;
    private final InstantSource clock;
    private final Operator operator;
    private final FileChannel lock;
    private final FrameRing ring;
    private final Outlet frames;
    private volatile CompletableFuture<Void> dumps = CompletableFuture.completedFuture(null);

    public CaptureFolder(Path folder, long ringBytes, InstantSource clock, Operator operator) throws IOException {
        this.folder = folder;
        this.clock = clock;
        this.operator = operator;
        try {
            Files.createDirectories(folder);
        } catch (FileAlreadyExistsException e) {
            throw new IOException(folder + " is not a directory", e);
        }
        lock = FileChannel.open(folder.resolve(".lock"), CREATE, WRITE);
        try {
            if (!tryLock()) {
                throw new IOException("another daemon records in " + folder);
            }
            ring = new FrameRing(folder.resolve("cm.pcap"), ringBytes, operator::warn);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
        frames = new Outlet(ring, new Losses());
        frames.stopWaiting();
    }

    private boolean tryLock() throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException inThisProcess) {
            return false;
        }
    }

    @Override
    public void onFrame(Direction direction, Frame frame) {
        if (frame.bth().destinationQp() == Bth.CM_QP) {
            frames.write(PcapFormat.record(clock.instant(), frame));
        }
    }

    /** On the loop. Returns the file that will soon have these lines. */
    public Path keepDump(int qpn, List<String> lines) {
        Path file = folder.resolve("fatal-" + TIME.format(clock.instant()) + "-qp" + qpn + ".txt");
        dumps = dumps.thenRunAsync(() -> write(file, lines));
        return file;
    }

    private void write(Path file, List<String> lines) {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> oldest = files.filter(
                            other -> other.getFileName().toString().matches("fatal-.*Z-qp\\d+\\.txt"))
                    .sorted(Comparator.reverseOrder())
                    .skip(DUMPS_KEPT - 1)
                    .toList();
            for (Path old : oldest) {
                Files.deleteIfExists(old);
            }
            Files.write(file, lines);
        } catch (IOException e) {
            operator.warn(file + ": cannot be written: " + e.getMessage());
        }
    }

    @Override
    public void close() throws IOException {
        try (lock;
                ring) {
            frames.finish(operator.patience());
            CompletableFuture.anyOf(dumps, operator.patience()).join();
        }
    }

    private final class Losses implements Outlet.Observer {
        @Override
        public void dropped(long count) {
            operator.warn(folder + " was too slow; frames dropped: " + count);
        }

        @Override
        public void failed(IOException fault) {
            operator.writeFailed(folder + ": cannot be written: " + fault.getMessage());
        }
    }
}
