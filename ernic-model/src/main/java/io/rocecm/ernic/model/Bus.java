package io.rocecm.ernic.model;

import io.rocecm.ernic.DmaMemory;
import java.util.List;

/** All the memory that the device reaches. Its address and size are those of the first, which is the driver's. */
record Bus(List<DmaMemory> memories) implements DmaMemory {
    @Override
    public long busAddress() {
        return memories.get(0).busAddress();
    }

    @Override
    public int size() {
        return memories.get(0).size();
    }

    @Override
    public boolean contains(long address, long length) {
        return at(address, length).contains(address, length);
    }

    @Override
    public int readWord(long address) {
        return at(address, Integer.BYTES).readWord(address);
    }

    @Override
    public void writeWord(long address, int value) {
        at(address, Integer.BYTES).writeWord(address, value);
    }

    private DmaMemory at(long address, long length) {
        for (DmaMemory memory : memories) {
            if (memory.contains(address, length)) {
                return memory;
            }
        }
        return memories.get(0);
    }
}
