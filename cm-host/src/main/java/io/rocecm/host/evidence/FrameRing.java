package io.rocecm.host.evidence;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rocecm.capture.internal.PcapFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * One pcap file of bounded size, so that one command reads it all. When it is full its older half is dropped, by an atomic
 * rename. One thread at a time writes whole records to it.
 */
final class FrameRing extends OutputStream {
    private static final int CAPTURED_LENGTH_AT = 8;

    private final Path path;
    private final long limit;
    private final Consumer<String> warnings;
    private FileChannel file;
    private long end;
    private boolean failing;

    /** Goes on with the file of an earlier run. */
    FrameRing(Path path, long limit, Consumer<String> warnings) throws IOException {
        this.path = path;
        this.limit = limit;
        this.warnings = warnings;
        if (Files.exists(path) && Files.size(path) > 0 && !hasOurHeader(path)) {
            Path aside = path.resolveSibling(path.getFileName() + ".damaged");
            Files.move(path, aside, REPLACE_EXISTING);
            warnings.accept(path + " is not a capture of ours, and is now " + aside);
        }
        file = FileChannel.open(path, CREATE, READ, WRITE);
        try {
            writeAt(file, 0, PcapFormat.fileHeader());
            // A crash may have left part of a record.
            end = boundaryFrom(Long.MAX_VALUE);
            file.truncate(end);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    private static boolean hasOurHeader(Path path) throws IOException {
        try (var in = Files.newInputStream(path)) {
            return Arrays.equals(in.readNBytes(PcapFormat.FILE_HEADER_BYTES), PcapFormat.fileHeader());
        }
    }

    /** The start of the first record at or after this offset, or else the end of the last whole one. */
    private long boundaryFrom(long wanted) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(PcapFormat.RECORD_HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        long size = file.size();
        long offset = PcapFormat.FILE_HEADER_BYTES;
        while (offset < wanted && file.read(header.clear(), offset) == header.capacity()) {
            int length = header.getInt(CAPTURED_LENGTH_AT);
            if (length <= 0 || length > size - offset - header.capacity()) {
                break;
            }
            offset += header.capacity() + length;
        }
        return offset;
    }

    @Override
    public void write(int oneByte) {
        throw new UnsupportedOperationException("only whole records");
    }

    /** A disk that is full tonight may have room tomorrow, so a failure costs only these records. */
    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            if (end + length > limit) {
                dropOlderHalf();
            }
            writeAt(file, end, Arrays.copyOfRange(bytes, offset, offset + length));
            end += length;
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                warnings.accept(path + ": cannot be written, so frames are missing from it: " + e.getMessage());
            }
            failing = true;
            file.truncate(end);
        }
    }

    private void dropOlderHalf() throws IOException {
        long from = boundaryFrom(end - limit / 2);
        Path next = path.resolveSibling(path.getFileName() + ".next");
        try (FileChannel newer = FileChannel.open(next, CREATE, WRITE, TRUNCATE_EXISTING)) {
            OutputStream out = Channels.newOutputStream(newer);
            out.write(PcapFormat.fileHeader());
            Channels.newInputStream(file.position(from)).transferTo(out);
            newer.force(false);
            Files.move(next, path, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(next);
        }
        file.close();
        file = FileChannel.open(path, READ, WRITE);
        end = file.size();
    }

    private static void writeAt(FileChannel file, long offset, byte[] bytes) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        while (rest.hasRemaining()) {
            file.write(rest, offset + rest.position());
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
