package io.rocecm.ernic.data;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.MemoryRegion.Access;
import io.rocecm.ernic.RegionTableFullException;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.DmaAllocator.Piece;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.WorkRequest;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The driver's memory regions, and their entries in a table that other programs may use too. Thread-safe. */
public final class Regions {
    private static final int HIGHEST_KEY = 0xFF;

    private final Registers device;
    private final DmaAllocator allocator;
    private final Copier copier;
    private final Set<Region> open = new LinkedHashSet<>();
    private final RandomGenerator random;
    /** The key that each entry had last. It is not drawn next, so that a revoked R_Key does not come straight back. */
    private final int[] lastKeys;
    /** Entries rotate for the same reason. */
    private int lastEntry;

    private @Nullable Ledger ledger;
    private boolean closed;
    private boolean detached;

    public Regions(Registers device, DmaAllocator allocator, RandomGenerator random) {
        this.random = random;
        lastKeys = new int[device.regions()];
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

    /**
     * Starts with no region. A process that was killed leaves keys to memory that is about to be handed out again.
     *
     * @param withLedger whether a later process is to find the local regions; that takes the memory's first page
     */
    public synchronized void startEmpty(boolean withLedger) {
        entriesIntoOurMemory().forEach(Regions::clear);
        if (Ledger.isIn(memory())) {
            for (Piece note : new Ledger(new DmaAllocator(memory())).inherit().notes()) {
                OwnMemory.read(memory(), note.address()).entry(device).ifPresent(Regions::clear);
            }
        }
        if (withLedger) {
            ledger = new Ledger(allocator);
            ledger.startEmpty();
        } else {
            Ledger.erase(memory());
        }
    }

    /** Starts with the regions of the process whose {@link Ledger} is in the memory, and returns them by address. */
    public synchronized List<Region> inherit() {
        ledger = new Ledger(allocator);
        Ledger.Contents listed = ledger.inherit();
        listed.local().forEach(piece -> open.add(new Region(this, piece, 0)));
        for (Piece note : listed.notes()) {
            OwnMemory own = OwnMemory.read(memory(), note.address());
            if (own.isWhole(device)) {
                keepOpen(new Region(this, own.piece(), own.key(), note));
            } else {
                own.entry(device).ifPresent(Regions::clear);
                ledger.remove(note.address());
                allocator.free(note);
            }
        }
        for (Registers entry : entriesIntoOurMemory()) {
            long address = entry.readAddress(Register.MR_BUS);
            long length = RegionTable.length(entry);
            boolean halfRevoked = entry.get(Field.REGION_ACCESS) == RegionTable.code(Access.LOCAL);
            if (halfRevoked || !memory().contains(address, length)) {
                clear(entry);
            } else {
                keepOpen(new Region(this, allocator.keep(address, length), RegionTable.remoteKey(entry)));
            }
        }
        return open.stream()
                .sorted(Comparator.comparing(Region::address, Long::compareUnsigned))
                .toList();
    }

    private Region keepOpen(Region region) {
        open.add(region);
        if (region.key() != 0) {
            lastEntry = RegionTable.index(region.key());
            lastKeys[lastEntry] = region.key() & HIGHEST_KEY;
        }
        return region;
    }

    private List<Registers> entriesIntoOurMemory() {
        return IntStream.range(0, device.regions())
                .mapToObj(device::at)
                .filter(entry ->
                        entry.read(Register.MR_LENGTH) != 0 && memory().contains(entry.readAddress(Register.MR_BUS), 1))
                .toList();
    }

    /** The zeroing may take long, so it runs under no lock. */
    public Region register(int bytes, Access access, int domain) {
        Checks.inRange("the region's size", bytes, 1, Integer.MAX_VALUE);
        requireNonNull(access, "access");
        checkOpen();
        Piece piece = allocator.allocate(bytes, "a memory region");
        try {
            copier.zero(piece.address(), bytes);
            return enter(piece, access, domain);
        } catch (RuntimeException e) {
            allocator.free(piece);
            throw e;
        }
    }

    /** The ledger hears of it before the table, so that a kill leaves no key that a later process does not know. */
    public synchronized Region registerAt(long address, long length, Access access, int domain) {
        requireNonNull(access, "access");
        OwnMemory.check(address, length, device.generation(), memory());
        checkOpen();
        OwnMemory own = new OwnMemory(address, length, access == Access.LOCAL ? 0 : freshKey());
        Piece note = ledger == null ? new Piece(address, 0) : ledger.add(own);
        if (own.key() != 0) {
            program(own.key(), own.piece(), access, domain);
        }
        return keepOpen(new Region(this, own.piece(), own.key(), note));
    }

    /** Room for the copy of one message, which is not zeroed. */
    Region buffer(int bytes) {
        return new Region(this, allocator.allocate(bytes, "the copy of a message"), 0);
    }

    private synchronized Region enter(Piece piece, Access access, int domain) {
        checkOpen();
        int key = access == Access.LOCAL ? 0 : freshKey();
        if (key != 0) {
            program(key, piece, access, domain);
        } else if (ledger != null) {
            ledger.add(piece);
        }
        return keepOpen(new Region(this, piece, key));
    }

    private synchronized void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the device is closed");
        }
    }

    synchronized void revoke(Region region) {
        if (!open.remove(region) || detached) {
            return;
        }
        if (region.key() != 0) {
            clear(device.at(RegionTable.index(region.key())));
        }
        if (ledger != null) {
            ledger.remove(region.taken().address());
        }
    }

    void free(Piece piece) {
        allocator.free(piece);
    }

    /** Keeps the memory of an earlier process's operation, and returns what lets go of it. */
    Runnable keep(WorkRequest request) {
        Piece piece = allocator.keep(request.localAddress(), request.length());
        return () -> allocator.free(piece);
    }

    /** From now on, closing a region leaves its key and its contents to a later process. */
    public synchronized void detach() {
        detached = true;
        closed = true;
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
        throw new RegionTableFullException(device.regions());
    }

    /** The R_Key of a free entry. Its low byte is never 0, which is what revoking writes. */
    private int freshKey() {
        int index = freeEntry().index();
        int key = random.nextInt(lastKeys[index] == 0 ? HIGHEST_KEY : HIGHEST_KEY - 1);
        return index << Byte.SIZE | ((lastKeys[index] + key) % HIGHEST_KEY + 1);
    }

    /** The length comes last: it marks the entry as used, so a later process finds it whole or free. */
    private void program(int key, Piece piece, Access access, int domain) {
        Registers entry = device.at(RegionTable.index(key));
        entry.with(Field.REGION_DOMAIN, domain).write();
        entry.writeAddress(Register.MR_VIRTUAL, piece.address());
        entry.writeAddress(Register.MR_BUS, piece.address());
        entry.with(Field.REGION_KEY, key & HIGHEST_KEY).write();
        entry.with(Field.REGION_ACCESS, RegionTable.code(access))
                .and(Field.REGION_LENGTH_HIGH, (int) (piece.bytes() >>> Integer.SIZE))
                .write();
        entry.write(Register.MR_LENGTH, (int) piece.bytes());
    }

    private static void clear(Registers entry) {
        entry.with(Field.REGION_ACCESS, RegionTable.code(Access.LOCAL)).write();
        entry.with(Field.REGION_KEY, 0).write();
        entry.write(Register.MR_LENGTH, 0);
    }
}
