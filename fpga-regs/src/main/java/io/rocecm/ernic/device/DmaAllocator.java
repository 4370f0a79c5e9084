package io.rocecm.ernic.device;

import static java.util.Objects.requireNonNull;

import io.rocecm.ernic.DmaMemory;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Hands out pieces of DMA memory, first fit. It touches none of them. Thread-safe. */
public final class DmaAllocator {
    /** A receive queue's alignment, which is the strictest; all pieces get it. */
    public static final int ALIGNMENT = 256;

    private final DmaMemory memory;

    /**
     * How many pieces cover the bytes from each offset up to the next. Offsets sort properly, unlike bus addresses with
     * their top bit set. Neighbours differ, so that a search for room skips a run of pieces at once.
     */
    private final NavigableMap<Long, Integer> covers = new TreeMap<>();

    /** Memory that is not handed out again until it is freed, once. */
    public record Piece(long address, long bytes) {}

    public DmaAllocator(DmaMemory memory) {
        this.memory = memory;
        covers.put(Long.MIN_VALUE, 1);
        long first = -memory.busAddress() & (ALIGNMENT - 1);
        if (first < memory.size()) {
            covers.put(first, 0);
            covers.put((long) memory.size(), 1);
        }
    }

    public static long rounded(long bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    public DmaMemory memory() {
        return memory;
    }

    /** Throws {@link IllegalStateException} if there is no room. */
    public synchronized Piece allocate(long bytes, String purpose) {
        long length = rounded(bytes);
        for (Map.Entry<Long, Integer> run : covers.entrySet()) {
            if (run.getValue() == 0 && requireNonNull(covers.higherKey(run.getKey())) - run.getKey() >= length) {
                return keep(memory.busAddress() + run.getKey(), bytes);
            }
        }
        throw new IllegalStateException("the DMA memory (%s bytes) has no room for %s (%s bytes): give it more"
                .formatted(memory.size(), purpose, length));
    }

    /** Sets aside what an earlier process has placed. It may overlap other pieces, or lie outside the memory. */
    public synchronized Piece keep(long address, long bytes) {
        Piece piece = new Piece(address, bytes);
        cover(piece, 1);
        return piece;
    }

    public synchronized long freeBytes() {
        return covers.entrySet().stream()
                .filter(run -> run.getValue() == 0)
                .mapToLong(run -> requireNonNull(covers.higherKey(run.getKey())) - run.getKey())
                .sum();
    }

    public synchronized void free(Piece piece) {
        cover(piece, -1);
    }

    private void cover(Piece piece, int change) {
        long start = (piece.address & -ALIGNMENT) - memory.busAddress();
        long end = rounded(piece.address + piece.bytes) - memory.busAddress();
        if (piece.bytes <= 0 || start >= memory.size() || end <= 0 || end < start) {
            return;
        }
        covers.put(end, coversBefore(end + 1));
        covers.put(start, coversBefore(start + 1));
        covers.subMap(start, end).replaceAll((offset, count) -> count + change);
        covers.remove(start, coversBefore(start));
        covers.remove(end, coversBefore(end));
    }

    private int coversBefore(long offset) {
        return requireNonNull(covers.lowerEntry(offset)).getValue();
    }
}
