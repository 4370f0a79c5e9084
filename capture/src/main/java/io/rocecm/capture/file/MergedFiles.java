package io.rocecm.capture.file;

import io.rocecm.capture.packet.Dissector;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Ipv4;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Several files as one capture. Each is opened when its time comes, so rotated files are read one after the other. */
final class MergedFiles implements FrameParser, Closeable {
    private static final int MAX_FILES = 1000;

    /** How many packets at the start of each file are compared with those of the others. */
    private static final int SAMPLE = 2048;

    private static final int MAX_SAMPLED_FRAMES = 100_000;
    private static final int INTERFACE_BITS = 16;
    private static final long REPEATED = Long.MIN_VALUE;

    private static final class Part {
        final Path file;
        final int index;
        long firstNanos;
        long offsetNanos;

        /** Whether an earlier file shows the same packets. */
        boolean hasTwin;

        int tap;

        @Nullable
        CaptureReader reader;

        Part(Path file, int index) {
            this.file = file;
            this.index = index;
        }

        long nextNanos() {
            return (reader == null ? firstNanos : reader.frame().timeNanos()) + offsetNanos;
        }
    }

    private final int beatBytes;
    private final List<Part> parts = new ArrayList<>();
    private final PriorityQueue<Part> due =
            new PriorityQueue<>(Comparator.comparingLong(Part::nextNanos).thenComparingInt(part -> part.index));
    private final List<String> truncations = new ArrayList<>();
    private @Nullable Part current;
    private @Nullable Part justEnded;

    MergedFiles(List<Path> files, int beatBytes) throws IOException {
        if (files.isEmpty() || files.size() > MAX_FILES) {
            throw new IllegalArgumentException("1 to " + MAX_FILES + " files can be read at once, not " + files.size());
        }
        this.beatBytes = beatBytes;
        List<Map<Integer, Long>> samples = new ArrayList<>();
        for (Path file : files) {
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new IOException(file + ": only regular files can be read together");
            }
            Part part = new Part(file, parts.size());
            Map<Integer, Long> sample = sample(part);
            for (int i = 0; i < parts.size() && !part.hasTwin; i++) {
                align(part, sample, parts.get(i), samples.get(i));
            }
            parts.add(part);
            samples.add(sample);
        }
        due.addAll(parts);
    }

    private CaptureReader open(Part part) throws IOException {
        return CaptureReader.open(Files.newInputStream(part.file), beatBytes);
    }

    /** The times of the first RDMA packets that occur once. */
    private Map<Integer, Long> sample(Part part) throws IOException {
        Map<Integer, Long> times = new HashMap<>();
        Dissector dissector = new Dissector();
        int frames = 0;
        try (CaptureReader reader = open(part)) {
            while (times.size() < SAMPLE && frames < MAX_SAMPLED_FRAMES && reader.next()) {
                long nanos = reader.frame().timeNanos();
                part.firstNanos = frames++ == 0 ? nanos : part.firstNanos;
                Packet packet = dissector.dissect(reader.frame());
                if (packet.isRdma() && !packet.isCopy()) {
                    int key = Objects.hash(
                            packet.source(),
                            packet.opcode().code(),
                            packet.destinationQp() * 0x9E3779B9,
                            packet.psn(),
                            packet.get(Layer.IPV4, Ipv4.IDENTIFICATION) << 15);
                    times.merge(key, nanos, (first, second) -> REPEATED);
                }
            }
        } catch (CaptureFormatException e) {
            // Later damage is reported when the reading gets there.
            if (frames == 0) {
                throw e.in(part.file);
            }
        }
        times.values().removeIf(nanos -> nanos == REPEATED);
        return times;
    }

    /** A few shared packets may be resends across a rotation, so half must be. */
    private static void align(Part part, Map<Integer, Long> own, Part earlier, Map<Integer, Long> theirs) {
        long[] offsets = own.entrySet().stream()
                .filter(entry -> theirs.containsKey(entry.getKey()))
                .mapToLong(entry -> theirs.getOrDefault(entry.getKey(), 0L) - entry.getValue())
                .sorted()
                .toArray();
        if (offsets.length > 2 && 2 * offsets.length >= Math.min(own.size(), theirs.size())) {
            part.offsetNanos = earlier.offsetNanos + offsets[offsets.length / 2];
            part.hasTwin = true;
        }
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        if (current != null) {
            advance(current);
        }
        for (current = due.poll(); current != null && current.reader == null; current = due.poll()) {
            // A file that starts when another has ended goes on from the same tap.
            current.tap = justEnded == null || current.hasTwin ? current.index : justEnded.tap;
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
        reader.close();
        part.reader = null;
        justEnded = part;
    }

    String nameOf(int interfaceId) {
        int inFile = (char) interfaceId;
        return parts.get(interfaceId >>> INTERFACE_BITS).file + (inFile == 0 ? "" : ", interface " + inFile);
    }

    Optional<String> truncation() {
        return truncations.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", truncations));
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
