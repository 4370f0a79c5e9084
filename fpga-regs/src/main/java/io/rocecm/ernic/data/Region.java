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
    /** What it takes of the DMA memory: its bytes or, if they are the application's own, their entry in the ledger. */
    private final Piece taken;

    private final int key;
    private int holds;
    private boolean closed;

    Region(Regions owner, Piece piece, int key) {
        this(owner, piece, key, piece);
    }

    Region(Regions owner, Piece piece, int key, Piece taken) {
        this.taken = taken;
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

    public long length() {
        return piece.bytes();
    }

    Piece taken() {
        return taken;
    }

    public byte[] read(int offset, int length) {
        long start = holdForCopy(offset, length);
        try {
            synchronized (copying) {
                return owner.copier().read(start, length);
            }
        } finally {
            release();
        }
    }

    public void write(int offset, byte[] bytes) {
        long start = holdForCopy(offset, bytes.length);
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

    private long holdForCopy(int offset, int length) {
        if (!piece.equals(taken)) {
            throw new UnsupportedOperationException(
                    "the region is the application's own memory, which the driver has not mapped");
        }
        return hold(owner, offset, length);
    }

    /** Keeps the memory for an operation until {@link #release}, and returns the bus address of these bytes. */
    synchronized long hold(Regions device, long offset, int length) {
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
            owner.free(taken);
        }
    }

    private long locate(long offset, int length) {
        if (closed) {
            throw new IllegalStateException("the memory region is closed");
        }
        return address() + Objects.checkFromIndexSize(offset, length, length());
    }
}
