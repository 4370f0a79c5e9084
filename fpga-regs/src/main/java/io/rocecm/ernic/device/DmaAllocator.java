package io.rocecm.ernic.device;

import io.rocecm.ernic.DmaMemory;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Hands out pieces of DMA memory, first fit. It touches none of them. Thread-safe. */
public final class DmaAllocator {
    /** A receive queue's alignment, which is the strictest; all pieces get it. */
    public static final int ALIGNMENT = 256;

    private final DmaMemory memory;

    // Both map an offset to a length. Offsets sort properly, unlike bus addresses with their top bit set.
    private final TreeMap<Long, Long> gaps = new TreeMap<>();
    private final Map<Long, Long> pieces = new HashMap<>();

    public DmaAllocator(DmaMemory memory) {
        this.memory = memory;
        long first = -memory.busAddress() & (ALIGNMENT - 1);
        gaps.put(first, Math.max(0, memory.size() - first));
    }

    public static long rounded(long bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    public DmaMemory memory() {
        return memory;
    }

    /** Returns the bus address, or throws {@link IllegalStateException} if there is no room. */
    public synchronized long allocate(long bytes, String purpose) {
        long length = rounded(bytes);
        Map.Entry<Long, Long> gap = gaps.entrySet().stream()
                .filter(candidate -> candidate.getValue() >= length)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "the DMA memory (%s bytes) has no room for %s (%s bytes): give it more"
                                .formatted(memory.size(), purpose, length)));
        long offset = gap.getKey();
        long rest = gap.getValue() - length;
        gaps.remove(offset);
        if (rest > 0) {
            gaps.put(offset + length, rest);
        }
        pieces.put(offset, length);
        return memory.busAddress() + offset;
    }

    public synchronized void free(long address) {
        long offset = address - memory.busAddress();
        Long length = pieces.remove(offset);
        if (length == null) {
            throw new IllegalArgumentException("0x%x was not allocated".formatted(address));
        }
        Long following = gaps.remove(offset + length);
        long merged = length + (following == null ? 0 : following);
        Map.Entry<Long, Long> before = gaps.lowerEntry(offset);
        if (before != null && before.getKey() + before.getValue() == offset) {
            gaps.put(before.getKey(), before.getValue() + merged);
        } else {
            gaps.put(offset, merged);
        }
    }
}
