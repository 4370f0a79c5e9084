package io.rocecm.ernic.window;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.RegisterWindow;
import java.io.IOException;
import java.nio.file.Path;

/** A window of words with a bus address. */
public record WindowMemory(RegisterWindow words, long busAddress) implements DmaMemory {
    public WindowMemory {
        checkBusAddress(busAddress);
    }

    public static DmaMemory map(Path path, long offset, int size, long busAddress, boolean writable)
            throws IOException {
        checkBusAddress(busAddress);
        RegisterWindow words = MappedWindow.open(path, offset, size, writable);
        if (words.size() < size) {
            words.close();
            throw new IOException("%s has only %s bytes from offset 0x%x on, not %s for DMA"
                    .formatted(path, words.size(), offset, size));
        }
        return new WindowMemory(words, busAddress);
    }

    private static void checkBusAddress(long busAddress) {
        if (busAddress % Integer.BYTES != 0) {
            throw new IllegalArgumentException("the bus address 0x%x is not a multiple of 4".formatted(busAddress));
        }
    }

    @Override
    public int size() {
        return words.size();
    }

    @Override
    public int readWord(long address) {
        return words.read(offset(address));
    }

    @Override
    public void writeWord(long address, int value) {
        words.write(offset(address), value);
    }

    @Override
    public void close() {
        words.close();
    }

    private int offset(long address) {
        if (!contains(address, Integer.BYTES)) {
            throw new IndexOutOfBoundsException("bus address 0x%x is outside the DMA memory (0x%x bytes at 0x%x)"
                    .formatted(address, size(), busAddress));
        }
        return (int) (address - busAddress);
    }
}
