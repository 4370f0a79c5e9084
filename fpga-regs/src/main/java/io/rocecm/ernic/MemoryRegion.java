package io.rocecm.ernic;

import io.rocecm.ernic.data.Region;

/**
 * A piece of the driver's DMA memory, all zero at first, or of {@linkplain Ernic#registerAt the application's own}. It is
 * valid until it or its driver is closed; after that, using
 * it throws {@link IllegalStateException}. Thread-safe, but nothing orders these copies against the peer's accesses.
 */
public final class MemoryRegion implements AutoCloseable {
    /** What peers may do. Our own operations may use any region. */
    public enum Access {
        /** Nothing. Such a region takes no entry of the device's table. */
        LOCAL,
        REMOTE_READ,
        REMOTE_WRITE,
        REMOTE_READ_WRITE
    }

    final Region region;

    MemoryRegion(Region region) {
        this.region = region;
    }

    /** What a peer puts in its request for the first byte: the bus address. The driver picks multiples of 256. */
    public long address() {
        return region.address();
    }

    /** The R_Key for a peer, or 0 if the region is {@link Access#LOCAL}. */
    public int key() {
        return region.key();
    }

    /** The {@link #length}, or {@link Integer#MAX_VALUE} if that is less. */
    public int size() {
        return (int) Math.min(length(), Integer.MAX_VALUE);
    }

    /** In bytes. */
    public long length() {
        return region.length();
    }

    /**
     * Copies bytes out, or throws {@link IndexOutOfBoundsException}.
     *
     * @throws UnsupportedOperationException for the application's own memory, as does {@link #write}
     */
    public byte[] read(int offset, int length) {
        return region.read(offset, length);
    }

    /** Copies bytes in, or throws {@link IndexOutOfBoundsException}. */
    public void write(int offset, byte[] bytes) {
        region.write(offset, bytes);
    }

    /** Revokes the key now, and frees the memory once our operations on it have completed. */
    @Override
    public void close() {
        region.close();
    }
}
