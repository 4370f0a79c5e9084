package io.rocecm.capture.file;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorInputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.jspecify.annotations.Nullable;

/** Takes the compression off an input. It is a class of its own so that plain files do not load the library. */
final class Unpacking extends FilterInputStream {
    /** Enough for {@code xz -9}, whose dictionary has 64 MiB. */
    private static final int MEMORY_LIMIT_KB = 128 << 10;

    private final CompressorInputStream unpacked;
    private final String format;
    private long delivered;
    private @Nullable IOException failure;

    private Unpacking(CompressorInputStream unpacked, String format) {
        super(unpacked);
        this.unpacked = unpacked;
        this.format = format;
    }

    static InputStream of(InputStream compressed, String format) throws IOException {
        String name = switch (format) {
            case "gzip" -> CompressorStreamFactory.GZIP;
            case "lz4" -> CompressorStreamFactory.LZ4_FRAMED;
            default -> format;
        };
        try {
            return new Unpacking(
                    new CompressorStreamFactory(true, MEMORY_LIMIT_KB).createCompressorInputStream(name, compressed),
                    format);
        } catch (CompressorException e) {
            if (e.getCause() instanceof InterruptedIOException interrupted) {
                throw interrupted;
            }
            throw CaptureFormatException.atOffset(0, "the " + format + " header is damaged or incomplete");
        }
    }

    /** What was unpacked before a fault is handed over first. */
    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (failure == null) {
            try {
                int count = unpacked.read(target, offset, length);
                delivered += Math.max(count, 0);
                return count;
            } catch (IOException e) {
                failure = e;
            }
            int count = (int) Math.min(unpacked.getBytesRead() - delivered, length);
            if (count > 0) {
                delivered += count;
                return count;
            }
        }
        if (failure instanceof EOFException || failure instanceof InterruptedIOException) {
            throw failure;
        }
        throw CaptureFormatException.atOffset(delivered, "the " + format + " data is damaged or cut short");
    }
}
