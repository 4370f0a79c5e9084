package io.rocecm.ernic.map;

import io.rocecm.ernic.MemoryRegion.Access;

/** What the entries of the memory-region table mean. */
public final class RegionTable {
    /** The entries that the vendor's drivers assume where the device tree is silent. */
    public static final int USUAL_ENTRIES = 256;

    private RegionTable() {}

    public static int index(int remoteKey) {
        return remoteKey >>> Byte.SIZE;
    }

    public static int remoteKey(Registers entry) {
        return entry.index() << Byte.SIZE | entry.get(Field.REGION_KEY);
    }

    public static long length(Registers entry) {
        return (long) entry.get(Field.REGION_LENGTH_HIGH) << Integer.SIZE
                | Integer.toUnsignedLong(entry.read(Register.MR_LENGTH));
    }

    /** The value of {@link Field#REGION_ACCESS}. That for no access is the one with which V4's driver revokes. */
    public static int code(Access access) {
        return switch (access) {
            case REMOTE_READ -> 0;
            case REMOTE_WRITE -> 1;
            case REMOTE_READ_WRITE -> 2;
            case LOCAL -> 0xF;
        };
    }
}
