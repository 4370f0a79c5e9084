package io.rocecm.capture.file;

import io.rocecm.capture.packet.Dissector;
import io.rocecm.capture.packet.Packet;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Several files as one capture. Each is opened when its time comes, so rotated files are read one after the other. */
final class MergedFiles implements FrameParser, Closeable {
    private static final int MAX_FILES = 1000;

    /** How many packets of one file, and of all files together, are compared to find the taps. */
    private static final int MAX_SAMPLE = 4096;

    private static final int MAX_SAMPLES = 100_000;
    private static final int INTERFACE_BITS = 16;

    private static final class Part {
        final Path file;
        final int index;
        final PacketSample sample;
        long firstNanos;
        long offsetNanos;

        /** Whether an earlier file shows the same packets. */
        boolean hasTwin;

        int tap;

        @Nullable
        CaptureReader reader;

        Part(Path file, int index, PacketSample sample) {
            this.sample = sample;
            this.file = file;
            this.index = index;
        }

        long nextNanos() {
            return (reader == null ? firstNanos : reader.frame().timeNanos()) + offsetNanos;
        }
    }

    private final int beatBytes;
    private final UnaryOperator<InputStream> watcher;
    private final List<Part> parts = new ArrayList<>();
    private final PriorityQueue<Part> due = new PriorityQueue<>(Comparator.comparingLong(Part::nextNanos)
            .thenComparingLong(part -> part.firstNanos + part.offsetNanos)
            .thenComparingInt(part -> part.index));
    private final List<String> truncations = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private @Nullable Part current;
    private @Nullable Part justEnded;

    MergedFiles(List<Path> files, int beatBytes, UnaryOperator<InputStream> watcher) throws IOException {
        if (files.isEmpty() || files.size() > MAX_FILES) {
            throw new IllegalArgumentException("1 to " + MAX_FILES + " files can be read at once, not " + files.size());
        }
        this.beatBytes = beatBytes;
        this.watcher = watcher;
        for (Path file : files) {
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new IOException(file + ": only regular files can be read together");
            }
            Part part =
                    new Part(file, parts.size(), new PacketSample(Math.min(MAX_SAMPLES / files.size(), MAX_SAMPLE)));
            sample(part);
            for (int i = 0; i < parts.size() && !part.hasTwin; i++) {
                OptionalLong offset = part.sample.clockOffsetTo(parts.get(i).sample);
                part.hasTwin = offset.isPresent();
                part.offsetNanos = part.hasTwin ? parts.get(i).offsetNanos + offset.getAsLong() : 0;
            }
            parts.add(part);
        }
        due.addAll(parts);
    }

    private CaptureReader open(Part part) throws IOException {
        return CaptureReader.open(watcher.apply(Files.newInputStream(part.file)), beatBytes);
    }

    private void sample(Part part) throws IOException {
        Dissector dissector = new Dissector();
        long frames = 0;
        try (CaptureReader reader = open(part)) {
            while (reader.next()) {
                part.firstNanos = frames++ == 0 ? reader.frame().timeNanos() : part.firstNanos;
                Packet packet = dissector.dissect(reader.frame());
                if (packet.isRdma() && !packet.isCopy()) {
                    part.sample.add(packet);
                }
            }
        } catch (CaptureFormatException e) {
            // Later damage is reported when the reading gets there.
            if (frames == 0) {
                throw e.in(part.file);
            }
        }
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        if (current != null) {
            advance(current);
        }
        for (current = due.poll(); current != null && current.reader == null; current = due.poll()) {
            current.tap = current.hasTwin ? current.index : tapOf(current);
            justEnded = null;
            current.reader = open(current);
            advance(current);
        }
        if (current == null) {
            return false;
        }
        CapturedFrame next = Objects.requireNonNull(current.reader).frame();
        frame.advanceNumber();
        frame.setLink(next.linkType(), next.linkTypeCode(), current.tap << INTERFACE_BITS | (char) next.interfaceId());
        frame.setContent(
                next.hasTime() ? current.nextNanos() : CapturedFrame.NO_TIME,
                next.bytes(),
                next.offset(),
                next.capturedLength(),
                next.originalLength());
        return true;
    }

    /** A file that starts when another ends goes on from the same tap. */
    private int tapOf(Part starting) {
        return parts.stream()
                .filter(part -> part.reader != null && !part.hasTwin && !part.sample.overlaps(starting.sample))
                .findFirst()
                .or(() -> Optional.ofNullable(justEnded))
                .map(part -> part.tap)
                .orElse(starting.index);
    }

    private void advance(Part part) throws IOException {
        CaptureReader reader = Objects.requireNonNull(part.reader);
        try {
            if (reader.next()) {
                due.add(part);
                return;
            }
        } catch (CaptureFormatException e) {
            throw e.in(part.file);
        }
        reader.truncation().ifPresent(sentence -> truncations.add(part.file + ": " + sentence));
        reader.skippedText().ifPresent(sentence -> skipped.add(part.file + ": " + sentence));
        reader.close();
        part.reader = null;
        justEnded = part;
    }

    String nameOf(int interfaceId) {
        int inFile = (char) interfaceId;
        return parts.get(interfaceId >>> INTERFACE_BITS).file + (inFile == 0 ? "" : ", interface " + inFile);
    }

    Optional<String> truncation() {
        return truncations.stream().reduce((one, other) -> one + " " + other);
    }

    @Override
    public Optional<String> skippedText() {
        return skipped.stream().reduce((one, other) -> one + " " + other);
    }

    @Override
    public void close() throws IOException {
        for (Part part : parts) {
            if (part.reader != null) {
                part.reader.close();
            }
        }
    }
}
