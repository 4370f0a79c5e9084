package io.rocecm.ernic.data;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.MemoryRegion.Access;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The driver's memory regions, and their entries in a table that other programs may use too. Thread-safe. */
public final class Regions {
    private static final int HIGHEST_KEY = 0xFF;

    private final Registers device;
    private final DmaAllocator allocator;
    private final Copier copier;
    private final Set<Region> open = new LinkedHashSet<>();
    /** Entries and keys both rotate, so that an old R_Key comes round again as late as it can. */
    private int lastEntry;

    private int lastKey;
    private boolean closed;

    public Regions(Registers device, DmaAllocator allocator) {
        this.device = device;
        this.allocator = allocator;
        copier = new Copier(allocator.memory());
    }

    DmaMemory memory() {
        return allocator.memory();
    }

    Copier copier() {
        return copier;
    }

    /** A process that was killed leaves keys to memory that is about to be handed out again. */
    public void revokeLeftOvers() {
        for (int index = 0; index < device.regions(); index++) {
            Registers entry = device.at(index);
            if (entry.read(Register.MR_LENGTH) != 0 && memory().contains(entry.readAddress(Register.MR_BUS), 1)) {
                clear(entry);
            }
        }
    }

    /** The zeroing may take long, so it runs under no lock. */
    public Region register(int bytes, Access access, int domain) {
        Checks.inRange("the region's size", bytes, 1, Integer.MAX_VALUE);
        requireNonNull(access, "access");
        checkOpen();
        long address = allocator.allocate(bytes, "a memory region");
        try {
            copier.zero(address, bytes);
            return enter(address, bytes, access, domain);
        } catch (RuntimeException e) {
            allocator.free(address);
            throw e;
        }
    }

    /** Room for the copy of one message, which is not zeroed. */
    Region buffer(int bytes) {
        return new Region(this, allocator.allocate(bytes, "the copy of a message"), bytes, 0);
    }

    private synchronized Region enter(long address, int bytes, Access access, int domain) {
        checkOpen();
        int key = access == Access.LOCAL ? 0 : program(freeEntry(), address, bytes, access, domain);
        Region region = new Region(this, address, bytes, key);
        open.add(region);
        return region;
    }

    private synchronized void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the device is closed");
        }
    }

    synchronized void revoke(Region region) {
        open.remove(region);
        if (region.key() != 0) {
            clear(device.at(RegionTable.index(region.key())));
        }
    }

    void free(Region region) {
        allocator.free(region.address());
    }

    /** Once this returns, no region touches the device or its memory. */
    public void close() {
        List<Region> left;
        synchronized (this) {
            closed = true;
            left = List.copyOf(open);
        }
        copier.close();
        left.forEach(Region::close);
    }

    private Registers freeEntry() {
        device.checkAlive();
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
