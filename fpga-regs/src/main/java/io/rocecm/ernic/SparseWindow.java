package io.rocecm.ernic;

import io.rocecm.api.internal.Checks;
import java.util.HashMap;
import java.util.Map;

/** Words in the heap, in pages that appear when they are first written. */
final class SparseWindow implements RegisterWindow {
    private static final int PAGE_WORDS = 1024;

    private final int size;
    private final Map<Integer, int[]> pages = new HashMap<>();

    SparseWindow(int size) {
        this.size = Checks.inRange("the size", size, Integer.BYTES, Integer.MAX_VALUE);
    }

    /** Checks an offset as {@link RegisterWindow} promises. */
    static int wordIndex(int offset, int size) {
        if (offset < 0 || offset > size - Integer.BYTES || offset % Integer.BYTES != 0) {
            throw new IndexOutOfBoundsException(
                    "offset 0x%x is not an aligned word within 0x%x bytes".formatted(offset, size));
        }
        return offset / Integer.BYTES;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public synchronized int read(int offset) {
        int word = wordIndex(offset, size);
        int[] page = pages.get(word / PAGE_WORDS);
        return page == null ? 0 : page[word % PAGE_WORDS];
    }

    @Override
    public synchronized void write(int offset, int value) {
        int word = wordIndex(offset, size);
        int[] page = pages.get(word / PAGE_WORDS);
        if (page == null) {
            page = new int[PAGE_WORDS];
            pages.put(word / PAGE_WORDS, page);
        }
        page[word % PAGE_WORDS] = value;
    }

    @Override
    public String toString() {
        return "memory";
    }
}
