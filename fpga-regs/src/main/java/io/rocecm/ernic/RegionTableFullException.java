package io.rocecm.ernic;

/** Every entry of the device's memory-region table is in use. Closing a region with remote access frees one. */
public final class RegionTableFullException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    /** For a table of this size. */
    public RegionTableFullException(int entries) {
        super("all " + entries + " entries of the memory-region table are in use");
    }
}
