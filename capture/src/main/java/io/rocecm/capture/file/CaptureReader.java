package io.rocecm.capture.file;

import io.rocecm.api.internal.UserText;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Streams the frames of a pcap, pcapng or hex capture, compressed or not. The format is told from the content. The reader
 * never seeks and hands over each frame once it has arrived, so the input may be a live pipe. Not thread-safe.
 *
 * <pre>{@code
 * try (CaptureReader reader = CaptureReader.open(path)) {
 *     while (reader.next()) {
 *         use(reader.frame());
 *     }
 *     reader.truncation().ifPresent(System.err::println);
 * }
 * }</pre>
 *
 * <p>In compressed input, the offsets in messages count uncompressed bytes.
 */
public final class CaptureReader implements Closeable {
    /** The longest frame that is read: four times tcpdump's largest snap length. */
    public static final int MAX_FRAME_BYTES = 1 << 20;

    private static final int MAX_BEAT_BYTES = 128;

    private final Closeable input;
    private final FrameParser parser;
    private final Supplier<Optional<String>> shortfall;
    private final CapturedFrame frame = new CapturedFrame();
    private boolean ended;

    private CaptureReader(ByteSource source, String compression, int beatBytes) throws IOException {
        input = source;
        parser = parserFor(source, beatBytes);
        shortfall = () -> shortfall(source, compression);
    }

    private CaptureReader(MergedFiles files) {
        input = files;
        parser = files;
        shortfall = files::truncation;
    }

    /**
     * Opens a file or a named pipe.
     *
     * @throws CaptureFormatException if it is empty or not a capture; for text, {@link #next()} may be the first to say so
     */
    public static CaptureReader open(Path file) throws IOException {
        return open(Files.newInputStream(file));
    }

    /** Like {@link #open(Path)}. The reader owns the stream and buffers it; a failure to open closes it. */
    public static CaptureReader open(InputStream in) throws IOException {
        return open(in, 1);
    }

    /**
     * Like {@link #open(InputStream)}, for hex that is written as the beats of a bus, each with its first byte lowest.
     *
     * @param beatBytes the width of the bus, 1 to 128; 1 is wire order
     */
    public static CaptureReader open(InputStream in, int beatBytes) throws IOException {
        try {
            if (beatBytes < 1 || beatBytes > MAX_BEAT_BYTES) {
                throw new IllegalArgumentException(
                        "a beat must have 1 to " + MAX_BEAT_BYTES + " bytes, not " + beatBytes);
            }
            ByteSource source = new ByteSource(in);
            String compression = source.request(4) ? compressionOf(source.int32(0)) : "";
            return new CaptureReader(
                    compression.isEmpty() ? source : new ByteSource(Unpacking.of(source, compression)),
                    compression,
                    beatBytes);
        } catch (IOException | IllegalArgumentException e) {
            try (in) {
                throw e;
            }
        }
    }

    /**
     * Reads regular files as one capture, in the order of time, and numbers the frames afresh. Files that show the same
     * packets are from different taps, and their clocks are set to that of the first.
     * Each file is read twice, first to find that out.
     *
     * @param beatBytes as for {@link #open(InputStream, int)}
     * @param watcher may wrap each stream that is opened, for example to show progress
     */
    public static CaptureReader merge(List<Path> files, int beatBytes, UnaryOperator<InputStream> watcher)
            throws IOException {
        return new CaptureReader(new MergedFiles(files, beatBytes, watcher));
    }

    private static String compressionOf(int magic) {
        return switch (magic) {
            case 0x28B52FFD -> "zstd";
            case 0xFD377A58 -> "xz";
            case 0x04224D18 -> "lz4";
            default -> magic >>> 16 == 0x1F8B ? "gzip" : magic >>> 8 == 0x425A68 ? "bzip2" : "";
        };
    }

    private static FrameParser parserFor(ByteSource source, int beatBytes) throws IOException {
        if (!source.request(4)) {
            throw CaptureFormatException.atOffset(
                    source.buffered(), source.buffered() == 0 ? "the input is empty" : "too short to be a capture");
        }
        refuseForeignFormat(source.int32(0));

        if (PcapParser.recognises(source)) {
            return new PcapParser(source);
        }
        if (PcapngParser.recognises(source)) {
            return new PcapngParser(source);
        }
        boolean binary = startsBinary(source);
        UserText text = UserText.of(source);
        if (binary && !text.marked()) {
            throw CaptureFormatException.atOffset(0, "not a capture: neither pcap, pcapng, gzip nor hex text");
        }
        return new HexParser(text.reader(), beatBytes);
    }

    private static void refuseForeignFormat(int magic) throws CaptureFormatException {
        String advice = switch (magic) {
            case 0x504B0304 -> "a zip archive; unpack the capture from it";
            case 0x474D4255 -> "a Network Monitor capture; convert it with editcap";
            default -> "";
        };
        if (!advice.isEmpty()) {
            throw CaptureFormatException.atOffset(0, "this is " + advice);
        }
    }

    private static boolean startsBinary(ByteSource source) {
        return IntStream.range(0, Math.min(source.buffered(), 64)).anyMatch(at -> TextLines.isBinary(source.uint8(at)));
    }

    /**
     * Moves to the next frame, waiting for it if need be.
     *
     * @return false at the end of the input, also if that falls inside a frame: see {@link #truncation()}
     * @throws CaptureFormatException if the input is damaged here; the frames before it were sound
     */
    public boolean next() throws IOException {
        ended = ended || !parser.next(frame);
        if (!ended
                && !(parser instanceof MergedFiles)
                && frame.linkType() == LinkType.ERF
                && frame.capturedLength() >= Long.BYTES) {
            frame.setTime(erfTimeNanos());
        }
        return !ended;
    }

    /** An ERF record starts with its own time, finer than its container's: seconds in 32.32 fixed point. */
    private long erfTimeNanos() {
        long stamp = 0;
        for (int i = Long.BYTES - 1; i >= 0; i--) {
            stamp = stamp << 8 | (frame.bytes()[frame.offset() + i] & 0xFF);
        }
        return (stamp >>> 32) * 1_000_000_000L + (((stamp & 0xFFFF_FFFFL) * 1_000_000_000L + (1L << 31)) >>> 32);
    }

    /** The current frame: always the same instance, valid until {@link #next()} is called again. */
    public CapturedFrame frame() {
        return frame;
    }

    /** Once {@link #next()} has returned false: a sentence for users if the input stopped short of its proper end. */
    public Optional<String> truncation() {
        return ended ? shortfall.get() : Optional.empty();
    }

    /** Once {@link #next()} has returned false: a sentence for users if hex had lines of words between its frames. */
    public Optional<String> skippedText() {
        return parser.skippedText();
    }

    /** What to call the tap of the frames with this {@linkplain CapturedFrame#interfaceId() id}: its file, or its number. */
    public String interfaceName(int interfaceId) {
        return parser instanceof MergedFiles files ? files.nameOf(interfaceId) : "interface " + interfaceId;
    }

    private Optional<String> shortfall(ByteSource source, String compression) {
        String place = frame.number() == 0 ? "before the first whole frame" : "after frame " + frame.number();
        if (source.buffered() > 0) {
            return Optional.of("The capture ends inside the record at offset " + source.offset() + ", " + place + ".");
        }
        if (source.compressionCut()) {
            return Optional.of("The " + compression + " data ends early, " + place + ".");
        }
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
