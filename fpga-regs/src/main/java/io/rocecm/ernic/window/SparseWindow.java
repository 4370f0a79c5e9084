package io.rocecm.ernic.window;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.RegisterWindow;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Words in the heap, in pages that appear when they are first written. */
public final class SparseWindow implements RegisterWindow {
    private static final int PAGE_WORDS = 1024;

    private final int size;
    private final Map<Integer, AtomicIntegerArray> pages = new ConcurrentHashMap<>();

    public SparseWindow(int size) {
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
    public int read(int offset) {
        int word = wordIndex(offset, size);
        AtomicIntegerArray page = pages.get(word / PAGE_WORDS);
        return page == null ? 0 : page.get(word % PAGE_WORDS);
    }

    @Override
    public void write(int offset, int value) {
        int word = wordIndex(offset, size);
        pages.computeIfAbsent(word / PAGE_WORDS, absent -> new AtomicIntegerArray(PAGE_WORDS))
                .set(word % PAGE_WORDS, value);
    }

    @Override
    public String toString() {
        return "memory";
    }
}
