package io.rocecm.capture.file;

import java.io.Closeable;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Streams the frames of a pcap, pcapng or hex capture, gzipped or not. The format is told from the content. The reader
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
 * <p>In gzipped input, the offsets in messages count uncompressed bytes.
 */
public final class CaptureReader implements Closeable {
    /** The longest frame that is read: four times tcpdump's largest snap length. */
    public static final int MAX_FRAME_BYTES = 1 << 20;

    private final ByteSource source;
    private final FrameParser parser;
    private final CapturedFrame frame = new CapturedFrame();
    private boolean ended;

    private CaptureReader(ByteSource source) throws IOException {
        this.source = source;
        this.parser = parserFor(source);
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
        try {
            ByteSource source = new ByteSource(in);
            boolean gzipped = source.request(2) && source.uint16(0) == 0x1F8B;
            return new CaptureReader(gzipped ? new ByteSource(gunzip(source)) : source);
        } catch (IOException e) {
            try (in) {
                throw e;
            }
        }
    }

    private static InputStream gunzip(InputStream compressed) throws IOException {
        // GZIPInputStream looks for a further member only while bytes are "available", which a pipe cannot promise.
        InputStream eager = new FilterInputStream(compressed) {
            @Override
            public int available() {
                return 1;
            }
        };
        try {
            return new GZIPInputStream(eager, 1 << 16);
        } catch (EOFException | ZipException e) {
            throw CaptureFormatException.atOffset(0, "the gzip header is damaged or incomplete");
        }
    }

    private static FrameParser parserFor(ByteSource source) throws IOException {
        if (!source.request(4)) {
            throw CaptureFormatException.atOffset(
                    source.buffered(), source.buffered() == 0 ? "the input is empty" : "too short to be a capture");
        }
        refuseForeignFormat(source.int32(0));
        boolean utf16 = source.uint16(0) == 0xFFFE || source.uint16(0) == 0xFEFF;
        if (PcapParser.recognises(source)) {
            return new PcapParser(source);
        }
        if (PcapngParser.recognises(source)) {
            return new PcapngParser(source);
        }
        if (!utf16) {
            refuseBinary(source);
        }
        return new HexParser(new InputStreamReader(source, utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8));
    }

    private static void refuseForeignFormat(int magic) throws CaptureFormatException {
        String advice = switch (magic >>> 8 == 0x425A68 ? 0x425A6800 : magic) {
            case 0x28B52FFD -> "zstd data; pipe it through zstdcat";
            case 0xFD377A58 -> "xz data; pipe it through xzcat";
            case 0x425A6800 -> "bzip2 data; pipe it through bzcat";
            case 0x04224D18 -> "lz4 data; pipe it through lz4cat";
            case 0x504B0304 -> "a zip archive; unpack the capture from it";
            case 0x474D4255 -> "a Network Monitor capture; convert it with editcap";
            default -> "";
        };
        if (!advice.isEmpty()) {
            throw CaptureFormatException.atOffset(0, "this is " + advice);
        }
    }

    private static void refuseBinary(ByteSource source) throws CaptureFormatException {
        for (int at = 0; at < Math.min(source.buffered(), 64); at++) {
            if (TextLines.isBinary(source.uint8(at))) {
                throw CaptureFormatException.atOffset(0, "not a capture: neither pcap, pcapng, gzip nor hex text");
            }
        }
    }

    /**
     * Moves to the next frame, waiting for it if need be.
     *
     * @return false at the end of the input, also if that falls inside a frame: see {@link #truncation()}
     * @throws CaptureFormatException if the input is damaged here; the frames before it were sound
     */
    public boolean next() throws IOException {
        ended = ended || !parser.next(frame);
        if (!ended && frame.linkType() == LinkType.ERF && frame.capturedLength() >= Long.BYTES) {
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
        String place = frame.number() == 0 ? "before the first whole frame" : "after frame " + frame.number();
        if (ended && source.buffered() > 0) {
            return Optional.of("The capture ends inside the record at offset " + source.offset() + ", " + place + ".");
        }
        if (ended && source.compressionCut()) {
            return Optional.of("The gzip data ends early, " + place + ".");
        }
        return Optional.empty();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
