package io.rocecm.ernic;

import io.rocecm.ernic.window.MappedWindow;
import io.rocecm.ernic.window.SparseWindow;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A device's registers. Every call is one aligned 32-bit access, ordered after all earlier ones. Thread-safe.
 *
 * <p>An offset that is outside the window or not a multiple of 4 throws {@link IndexOutOfBoundsException}.
 */
public interface RegisterWindow extends AutoCloseable {
    /** Plain memory, all zero, with no device behind it. It takes room only where it is written, and never closes. */
    static RegisterWindow inMemory(int size) {
        return new SparseWindow(size);
    }

    /**
     * Maps registers on Linux, and locks them against other users of this method until {@link #close}. After that every
     * access throws {@link IllegalStateException}.
     *
     * @param path {@code /dev/mem}, {@code /dev/uioN} (its first map), a PCI {@code resourceN} file or a plain file
     * @param offset of the first register: a multiple of 4, but not necessarily of the page size
     * @param size usually {@link Generation#windowSize}; the window is smaller if the file ends earlier
     * @throws IOException with a message of one line
     */
    static RegisterWindow map(Path path, long offset, int size) throws IOException {
        return MappedWindow.open(path, offset, size, true);
    }

    /** As {@link #map}, but it takes no lock, heeds none, and refuses to write. */
    static RegisterWindow mapReadOnly(Path path, long offset, int size) throws IOException {
        return MappedWindow.open(path, offset, size, false);
    }

    /** In bytes. */
    int size();

    int read(int offset);

    void write(int offset, int value);

    @Override
    default void close() {}
}
