package io.rocecm.ernic;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.MemoryRegion.Access;
import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.RegionTable;
import io.rocecm.ernic.internal.Register;
import io.rocecm.ernic.internal.Registers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The driver's memory regions, and their entries in a table that other programs may use too. Thread-safe. */
final class Regions {
    private static final int HIGHEST_KEY = 0xFF;

    private final Registers device;
    private final DmaAllocator allocator;
    private final Set<MemoryRegion> open = new LinkedHashSet<>();
    /** Entries and keys both rotate, so that an old R_Key comes round again as late as it can. */
    private int lastEntry;

    private int lastKey;
    private boolean closed;

    Regions(Registers device, DmaAllocator allocator) {
        this.device = device;
        this.allocator = allocator;
    }

    DmaMemory memory() {
        return allocator.memory();
    }

    /** A process that was killed leaves keys to memory that is about to be handed out again. */
    void revokeLeftOvers() {
        for (int index = 0; index < device.regions(); index++) {
            Registers entry = device.at(index);
            if (entry.read(Register.MR_LENGTH) != 0 && memory().contains(entry.readAddress(Register.MR_BUS), 1)) {
                clear(entry);
            }
        }
    }

    synchronized MemoryRegion register(int bytes, Access access, int domain) {
        Checks.inRange("the region's size", bytes, 1, Integer.MAX_VALUE);
        if (closed) {
            throw new IllegalStateException("the device is closed");
        }
        Registers entry = requireNonNull(access, "access") == Access.LOCAL ? null : freeEntry();
        long address = allocator.allocate(bytes, "a memory region");
        for (long offset = 0; offset < bytes; offset += Integer.BYTES) {
            memory().writeWord(address + offset, 0);
        }
        int key = entry == null ? 0 : program(entry, address, bytes, access, domain);
        MemoryRegion region = new MemoryRegion(this, address, bytes, key);
        open.add(region);
        return region;
    }

    synchronized void revoke(MemoryRegion region) {
        open.remove(region);
        if (region.key() != 0) {
            clear(device.at(RegionTable.index(region.key())));
        }
    }

    void free(MemoryRegion region) {
        allocator.free(region.address());
    }

    /** Once this returns, no region touches the device or its memory. */
    void close() {
        List<MemoryRegion> left;
        synchronized (this) {
            closed = true;
            left = List.copyOf(open);
        }
        left.forEach(MemoryRegion::close);
    }

    private Registers freeEntry() {
        Device.checkAlive(device);
        for (int left = device.regions(); left > 0; left--) {
            lastEntry = (lastEntry + 1) % device.regions();
            Registers entry = device.at(lastEntry);
            if (RegionTable.length(entry) == 0) {
                return entry;
            }
        }
        throw new IllegalStateException("all " + device.regions() + " entries of the memory-region table are in use");
    }

    private int program(Registers entry, long address, int bytes, Access access, int domain) {
        lastKey = lastKey % HIGHEST_KEY + 1;
        entry.with(Field.REGION_DOMAIN, domain).write();
        entry.writeAddress(Register.MR_VIRTUAL, address);
        entry.writeAddress(Register.MR_BUS, address);
        entry.with(Field.REGION_KEY, lastKey).write();
        entry.write(Register.MR_LENGTH, bytes);
        entry.with(Field.REGION_ACCESS, RegionTable.code(access)).write();
        return RegionTable.remoteKey(entry);
    }

    private static void clear(Registers entry) {
        entry.with(Field.REGION_ACCESS, RegionTable.code(Access.LOCAL)).write();
        entry.with(Field.REGION_KEY, 0).write();
        entry.write(Register.MR_LENGTH, 0);
    }
}
