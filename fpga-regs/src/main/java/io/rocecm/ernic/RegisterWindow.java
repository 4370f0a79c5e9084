package io.rocecm.ernic;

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

    /** In bytes. */
    int size();

    int read(int offset);

    void write(int offset, int value);

    @Override
    default void close() {}
}
