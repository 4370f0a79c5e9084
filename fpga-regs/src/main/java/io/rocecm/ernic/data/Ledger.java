package io.rocecm.ernic.data;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.DmaAllocator.Piece;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The local regions, which have no entry in the device's table, written down in the DMA memory for a later process. It is
 * a chain of pages, of which the first is the memory's first piece. A page holds the mark and the next page's offset, and
 * then pairs of an offset and a size. Each change takes effect with its last word, so a kill cannot tear it. A negative
 * size marks a piece that holds an {@link OwnMemory}.
 */
public final class Ledger {
    /** A whole page, so that the pieces after it keep the memory's own alignment. */
    private static final int PAGE_BYTES = 4096;

    private static final int ENTRY_BYTES = 2 * Integer.BYTES;
    /** A new layout, of this or of anything else that a later process relies on, needs a new mark. */
    private static final int MARK = 0x314C_4352;

    private final DmaAllocator allocator;
    private final DmaMemory memory;
    private final Deque<Long> freeEntries = new ArrayDeque<>();
    /** From a region's address to that of its entry. */
    private final Map<Long, Long> entries = new HashMap<>();

    private long lastPage;

    /** Before anything else is allocated. It writes nothing. */
    Ledger(DmaAllocator allocator) {
        this.allocator = allocator;
        memory = allocator.memory();
        lastPage = allocator.allocate(PAGE_BYTES, "the list of regions").address();
    }

    /** Whether a driver has kept a ledger in this memory. */
    public static boolean isIn(DmaMemory memory) {
        return isPage(memory, DmaAllocator.rounded(memory.busAddress()));
    }

    /** For a driver that keeps none, and may put anything in its place. */
    static void erase(DmaMemory memory) {
        if (isIn(memory)) {
            memory.writeWord(DmaAllocator.rounded(memory.busAddress()), 0);
        }
    }

    void startEmpty() {
        format(lastPage);
    }

    /** The pieces that are local regions, and those that describe the application's own memory. */
    record Contents(List<Piece> local, List<Piece> notes) {}

    /** Goes on with the ledger that {@link #isIn} the memory, and keeps the pieces that it lists. It writes nothing. */
    Contents inherit() {
        Contents found = new Contents(new ArrayList<>(), new ArrayList<>());
        Set<Long> seen = new HashSet<>();
        for (long page = lastPage; isPage(memory, page) && seen.add(page); page = addressAt(page + Integer.BYTES)) {
            lastPage = page;
            allocator.keep(page, PAGE_BYTES);
            for (long entry = page + ENTRY_BYTES; entry < page + PAGE_BYTES; entry += ENTRY_BYTES) {
                long address = addressAt(entry);
                int size = memory.readWord(entry + Integer.BYTES);
                int bytes = size == -OwnMemory.BYTES ? OwnMemory.BYTES : size;
                if (bytes > 0 && memory.contains(address, bytes) && entries.putIfAbsent(address, entry) == null) {
                    (size > 0 ? found.local : found.notes).add(allocator.keep(address, bytes));
                } else {
                    freeEntries.add(entry);
                }
            }
        }
        return found;
    }

    void add(Piece region) {
        add(region, (int) region.bytes());
    }

    /** Returns the piece that it has taken for the note. */
    Piece add(OwnMemory region) {
        Piece note = allocator.allocate(OwnMemory.BYTES, "the list of regions");
        try {
            region.write(memory, note.address());
            add(note, -OwnMemory.BYTES);
            return note;
        } catch (RuntimeException e) {
            allocator.free(note);
            throw e;
        }
    }

    private void add(Piece region, int size) {
        if (freeEntries.isEmpty()) {
            long page = allocator.allocate(PAGE_BYTES, "the list of regions").address();
            format(page);
            writeAddress(lastPage + Integer.BYTES, page);
            lastPage = page;
        }
        long entry = freeEntries.pop();
        writeAddress(entry, region.address());
        memory.writeWord(entry + Integer.BYTES, size);
        entries.put(region.address(), entry);
    }

    void remove(long address) {
        Long entry = entries.remove(address);
        if (entry != null) {
            memory.writeWord(entry + Integer.BYTES, 0);
            freeEntries.push(entry);
        }
    }

    private static boolean isPage(DmaMemory memory, long page) {
        return page % DmaAllocator.ALIGNMENT == 0 && memory.contains(page, PAGE_BYTES) && memory.readWord(page) == MARK;
    }

    /** The last page's link is 0: it leads to the first page, or to no page at all. */
    private void format(long page) {
        for (int offset = 0; offset < PAGE_BYTES; offset += Integer.BYTES) {
            memory.writeWord(page + offset, 0);
        }
        memory.writeWord(page, MARK);
        for (long entry = page + ENTRY_BYTES; entry < page + PAGE_BYTES; entry += ENTRY_BYTES) {
            freeEntries.add(entry);
        }
    }

    private long addressAt(long word) {
        return memory.busAddress() + memory.readWord(word);
    }

    private void writeAddress(long word, long address) {
        memory.writeWord(word, (int) (address - memory.busAddress()));
    }
}
