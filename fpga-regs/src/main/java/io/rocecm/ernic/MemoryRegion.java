package io.rocecm.ernic;

import java.util.Objects;

/**
 * A piece of the device's DMA memory, all zero at first. It is valid until it or its driver is closed; after that, using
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

    private final Regions owner;
    private final long address;
    private final int size;
    private final int key;
    private int holds;
    private boolean closed;

    MemoryRegion(Regions owner, long address, int size, int key) {
        this.owner = owner;
        this.address = address;
        this.size = size;
        this.key = key;
    }

    /** What a peer puts in its request for the first byte: the bus address, a multiple of 256. */
    public long address() {
        return address;
    }

    /** The R_Key for a peer, or 0 if the region is {@link Access#LOCAL}. */
    public int key() {
        return key;
    }

    /** In bytes. */
    public int size() {
        return size;
    }

    /** Copies bytes out, or throws {@link IndexOutOfBoundsException}. */
    public synchronized byte[] read(int offset, int length) {
        return owner.memory().read(locate(offset, length), length);
    }

    /** Copies bytes in, or throws {@link IndexOutOfBoundsException}. */
    public synchronized void write(int offset, byte[] bytes) {
        owner.memory().write(locate(offset, bytes.length), bytes);
    }

    /** Revokes the key now, and frees the memory once our operations on it have completed. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            owner.revoke(this);
            freeIfUnused();
        }
    }

    /** Keeps the memory for an operation until {@link #release}, and returns the bus address of these bytes. */
    synchronized long hold(Regions device, int offset, int length) {
        if (!device.equals(owner)) {
            throw new IllegalArgumentException("the memory region belongs to another device");
        }
        long start = locate(offset, length);
        holds++;
        return start;
    }

    synchronized void release() {
        holds--;
        freeIfUnused();
    }

    private void freeIfUnused() {
        if (closed && holds == 0) {
            owner.free(this);
        }
    }

    private long locate(int offset, int length) {
        if (closed) {
            throw new IllegalStateException("the memory region is closed");
        }
        return address + Objects.checkFromIndexSize(offset, length, size);
    }
}
