package io.rocecm.ernic;

import io.rocecm.ernic.window.WindowMemory;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Memory that the host and the device share, addressed as the device sees it. It is touched only in aligned
 * little-endian words, because Arm faults on anything else in uncached memory. Thread-safe.
 *
 * <p>An address outside the region, or a word's address that is not a multiple of 4, throws
 * {@link IndexOutOfBoundsException}.
 */
public interface DmaMemory extends AutoCloseable {
    /** Plain memory, all zero. It takes room only where it is written, and never closes. */
    static DmaMemory inMemory(int size, long busAddress) {
        return new WindowMemory(RegisterWindow.inMemory(size), busAddress);
    }

    /**
     * Maps and locks memory as {@link RegisterWindow#map} does. The file is opened with {@code O_SYNC}, which is how
     * {@code /dev/mem} and u-dma-buf are asked for an uncached mapping.
     *
     * @param busAddress the device's address for the byte at {@code offset}
     * @throws IOException with a message of one line, also if the file is too short
     */
    static DmaMemory map(Path path, long offset, int size, long busAddress) throws IOException {
        return WindowMemory.map(path, offset, size, busAddress, true);
    }

    /** As {@link #map}, but it takes no lock, heeds none, and refuses to write. */
    static DmaMemory mapReadOnly(Path path, long offset, int size, long busAddress) throws IOException {
        return WindowMemory.map(path, offset, size, busAddress, false);
    }

    /** The device's address for the first byte: a multiple of 4. */
    long busAddress();

    /** In bytes. */
    int size();

    int readWord(long address);

    void writeWord(long address, int value);

    /** Copies bytes out, from any address. */
    default byte[] read(long address, int length) {
        byte[] bytes = new byte[length];
        int done = 0;
        while (done < length) {
            long at = address + done;
            int word = readWord(at & ~3L);
            for (int lane = (int) (at & 3); lane < Integer.BYTES && done < length; lane++) {
                bytes[done++] = (byte) (word >>> (Byte.SIZE * lane));
            }
        }
        return bytes;
    }

    /** Copies bytes in, at any address. A word that is only partly covered is read, changed and written. */
    default void write(long address, byte[] bytes) {
        int done = 0;
        while (done < bytes.length) {
            long at = address + done;
            boolean whole = (at & 3) == 0 && bytes.length - done >= Integer.BYTES;
            int word = whole ? 0 : readWord(at & ~3L);
            for (int lane = (int) (at & 3); lane < Integer.BYTES && done < bytes.length; lane++) {
                int shift = Byte.SIZE * lane;
                word = (word & ~(0xFF << shift)) | (Byte.toUnsignedInt(bytes[done++]) << shift);
            }
            writeWord(at & ~3L, word);
        }
    }

    /** Whether all these bytes lie in the region. */
    default boolean contains(long address, long length) {
        long offset = address - busAddress();
        return offset >= 0 && length >= 0 && offset <= size() - length;
    }

    @Override
    default void close() {}
}
