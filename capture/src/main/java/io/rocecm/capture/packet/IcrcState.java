package io.rocecm.capture.packet;

/** What is known of a packet's invariant CRC. Only {@link #BAD} is a fault. */
public enum IcrcState {
    VALID,
    BAD,
    /** The packet ends where its ICRC would start, as test benches often print it; or it is not RDMA traffic. */
    ABSENT,
    /** The capture stops before the end of the packet. */
    NOT_CAPTURED,
    /** It is there, but the input starts after some of the headers that it covers. */
    UNCHECKED
}
