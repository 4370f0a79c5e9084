package io.rocecm.ernic;

/**
 * A family of ERNIC releases with one register map. No register tells it; the device tree's {@code compatible} string
 * does, as in {@code xlnx,ernic-3.1}.
 *
 * <p>Later releases may add more.
 */
public enum Generation {
    /** IP 1.0. Its DMA addresses have 32 bits, and the place of its global registers is inferred. */
    V1(0x4_0000, 255),
    /** IP 3.0 and 3.1, as in RecoNIC. */
    V3(0x4_0000, 255),
    /** IP 4.0 and 4.2. The size of its window is inferred. */
    V4(0x20_0000, 2047);

    private final int windowSize;
    private final int maxQpn;

    Generation(int windowSize, int maxQpn) {
        this.windowSize = windowSize;
        this.maxQpn = maxQpn;
    }

    /** The bytes to map to reach every register. */
    public int windowSize() {
        return windowSize;
    }

    /** The highest queue-pair number of the largest build. */
    public int maxQpn() {
        return maxQpn;
    }
}
