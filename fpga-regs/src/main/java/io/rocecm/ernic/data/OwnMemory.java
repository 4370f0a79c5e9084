package io.rocecm.ernic.data;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.device.DmaAllocator.Piece;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import java.nio.ByteBuffer;
import java.util.Optional;

/** A region of the application's own memory. Nothing in the table says that it is ours, so the {@link Ledger} keeps this. */
record OwnMemory(long address, long length, int key) {
    static final int BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final int LENGTH_BITS = 48;

    /** Refuses what the table cannot hold, and what would open the driver's rings to a peer. */
    static void check(long address, long length, Generation generation, DmaMemory drivers) {
        boolean narrow = generation == Generation.V1;
        long last = address + length - 1;
        String region = "a region of %s bytes at 0x%x".formatted(length, address);
        if (length < 1
                || length >>> (narrow ? Integer.SIZE : LENGTH_BITS) != 0
                || Long.compareUnsigned(last, address) < 0
                || (narrow && last >>> Integer.SIZE != 0)) {
            throw new IllegalArgumentException(region + " does not fit the table of a " + generation);
        }
        if (drivers.contains(address, 1) || Long.compareUnsigned(drivers.busAddress() - address, length) < 0) {
            throw new IllegalArgumentException(region + " overlaps the driver's DMA memory");
        }
    }

    static OwnMemory read(DmaMemory memory, long at) {
        ByteBuffer in = ByteBuffer.wrap(memory.read(at, BYTES));
        return new OwnMemory(in.getLong(), in.getLong(), in.getInt());
    }

    void write(DmaMemory memory, long at) {
        memory.write(
                at,
                ByteBuffer.allocate(BYTES)
                        .putLong(address)
                        .putLong(length)
                        .putInt(key)
                        .array());
    }

    Piece piece() {
        return new Piece(address, length);
    }

    /** Its entry of the table, if any of it has been written. */
    Optional<Registers> entry(Registers device) {
        return Optional.of(device.at(RegionTable.index(key)))
                .filter(entry ->
                        key != 0 && entry.index() < device.regions() && entry.readAddress(Register.MR_BUS) == address);
    }

    /** False if a kill broke off its registration or its revocation. */
    boolean isWhole(Registers device) {
        return key == 0
                || entry(device)
                        .filter(entry -> RegionTable.remoteKey(entry) == key && RegionTable.length(entry) == length)
                        .filter(entry -> entry.get(Field.REGION_ACCESS) != RegionTable.code(MemoryRegion.Access.LOCAL))
                        .isPresent();
    }
}
