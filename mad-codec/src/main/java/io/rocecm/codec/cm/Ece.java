package io.rocecm.codec.cm;

/**
 * Enhanced connection establishment: vendor options offered in a REQ, REP or SIDR_REP.
 *
 * @param vendorId 24 bits, carried in the message
 * @param options 32 bits that the vendor defines, carried in the MAD's attribute modifier
 */
public record Ece(int vendorId, int options) {
    /** Claims no option, which every peer accepts. */
    public static final Ece NONE = new Ece(0, 0);

    public Ece {
        checkVendorId(vendorId);
    }

    static void checkVendorId(int vendorId) {
        if (vendorId >>> 24 != 0) {
            throw new IllegalArgumentException("ECE vendorId must be 0 to 16777215, not " + vendorId);
        }
    }
}
