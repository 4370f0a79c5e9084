package io.rocecm.codec.frame;

/** The headers that may follow a BTH, in wire order. {@link Opcode} says which of them a packet has. */
public enum ExtensionHeader {
    /** The end-to-end context of a reliable datagram. */
    RDETH(4),
    /** See {@link Deth}. */
    DETH(Deth.SIZE),
    /** The shared receive queue of an XRC request. */
    XRCETH(4),
    /** What a FLUSH covers, and how far it goes. */
    FETH(4),
    /** See {@link Reth}. */
    RETH(Reth.SIZE),
    /** The address, key and operands of an atomic request. */
    ATOMIC_ETH(28),
    /** See {@link Aeth}. */
    AETH(Aeth.SIZE),
    /** The value that an atomic request found. */
    ATOMIC_ACK_ETH(8),
    /** Immediate data. */
    IMMEDIATE(4),
    /** The key to invalidate. */
    IETH(4);

    private final int size;

    ExtensionHeader(int size) {
        this.size = size;
    }

    /** Bytes on the wire. */
    public int size() {
        return size;
    }
}
