package io.rocecm.ernic.data;

import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.device.DmaAllocator.Piece;
import java.util.Objects;

/** What is behind a {@link MemoryRegion}. Thread-safe. The loop takes its monitor, so no copy runs under that. */
public final class Region {
    /** Keeps two copies apart, which may share a word. */
    private final Object copying = new Object();

    private final Regions owner;
    private final Piece piece;
    private final int key;
    private int holds;
    private boolean closed;

    Region(Regions owner, Piece piece, int key) {
        this.owner = owner;
        this.piece = piece;
        this.key = key;
    }

    public long address() {
        return piece.address();
    }

    public int key() {
        return key;
    }

    public int size() {
        return (int) piece.bytes();
    }

    public byte[] read(int offset, int length) {
        long start = hold(owner, offset, length);
        try {
            synchronized (copying) {
                return owner.copier().read(start, length);
            }
        } finally {
            release();
        }
    }

    public void write(int offset, byte[] bytes) {
        long start = hold(owner, offset, bytes.length);
        try {
            synchronized (copying) {
                owner.copier().write(start, bytes);
            }
        } finally {
            release();
        }
    }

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
            owner.free(piece);
        }
    }

    private long locate(int offset, int length) {
        if (closed) {
            throw new IllegalStateException("the memory region is closed");
        }
        return address() + Objects.checkFromIndexSize(offset, length, size());
    }
}
