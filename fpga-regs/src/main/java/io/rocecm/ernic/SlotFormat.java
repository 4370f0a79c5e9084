package io.rocecm.ernic;

/**
 * How a received packet lies in a slot of QP1. The product guide does not say; these are the two that drivers read.
 * Later releases may add more.
 */
public enum SlotFormat {
    /** The whole frame, from its Ethernet header on. The default for V1. */
    ETHERNET,
    /** No Ethernet header; 40 bytes hold an IPv6 header, or 20 zeros and an IPv4 header. The default for V3 and V4. */
    GRH
}
