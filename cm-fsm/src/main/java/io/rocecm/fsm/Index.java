package io.rocecm.fsm;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of entries that carry their own keys, so that it allocates nothing for each. The caller brings the hash, never 0, and
 * compares the keys.
 */
final class Index<T extends Entry> {
    private static final int SMALLEST = 16;

    /** Zero marks a gap, so a search reads only these until it finds its entry. */
    private int[] hashes = new int[SMALLEST];

    private @Nullable Entry[] entries = new Entry[SMALLEST];
    private int size;

    int size() {
        return size;
    }

    int capacity() {
        return entries.length;
    }

    /** The first entry with this hash. */
    @Nullable
    T first(int hash) {
        return search(hash, wrap(hash));
    }

    /** The next one, since different keys may share a hash. */
    @Nullable
    T after(int hash, T entry) {
        return search(hash, wrap(slotOf(hash, entry) + 1));
    }

    private @Nullable T search(int hash, int from) {
        for (int slot = from; hashes[slot] != 0; slot = wrap(slot + 1)) {
            if (hashes[slot] == hash) {
                return at(slot);
            }
        }
        return null;
    }

    void add(int hash, T entry) {
        if (++size > capacity() / 2) {
            resize(capacity() * 2);
        }
        place(hash, entry);
    }

    /** Does nothing if the old one is not there. */
    void replace(int hash, T old, T successor) {
        int slot = slotOf(hash, old);
        if (hashes[slot] != 0) {
            entries[slot] = successor;
        }
    }

    /** Does nothing if it is not there. */
    void remove(int hash, T entry) {
        int gap = slotOf(hash, entry);
        if (hashes[gap] == 0) {
            return;
        }
        // A search stops at a gap, so each later entry that would be cut off from its own slot moves up.
        for (int slot = wrap(gap + 1); hashes[slot] != 0; slot = wrap(slot + 1)) {
            if (wrap(slot - hashes[slot]) >= wrap(slot - gap)) {
                entries[gap] = entries[slot];
                hashes[gap] = hashes[slot];
                gap = slot;
            }
        }
        entries[gap] = null;
        hashes[gap] = 0;
        if (--size < capacity() / 16 && capacity() > SMALLEST) {
            resize(capacity() / 2);
        }
    }

    List<T> all() {
        return IntStream.range(0, capacity())
                .filter(slot -> entries[slot] != null)
                .mapToObj(this::at)
                .toList();
    }

    /** Where the entry is, or else the gap at which the search ends. */
    private int slotOf(int hash, Entry entry) {
        int slot = wrap(hash);
        while (hashes[slot] != 0 && (hashes[slot] != hash || entries[slot] != entry)) {
            slot = wrap(slot + 1);
        }
        return slot;
    }

    private void place(int hash, Entry entry) {
        int slot = wrap(hash);
        while (hashes[slot] != 0) {
            slot = wrap(slot + 1);
        }
        hashes[slot] = hash;
        entries[slot] = entry;
    }

    private void resize(int capacity) {
        int[] oldHashes = hashes;
        @Nullable Entry[] old = entries;
        hashes = new int[capacity];
        entries = new Entry[capacity];
        for (int slot = 0; slot < old.length; slot++) {
            Entry entry = old[slot];
            if (entry != null) {
                place(oldHashes[slot], entry);
            }
        }
    }

    @SuppressWarnings("unchecked") // Only a T is ever added.
    private T at(int slot) {
        return (T) Objects.requireNonNull(entries[slot]);
    }

    private int wrap(int slot) {
        return slot & (capacity() - 1);
    }
}
