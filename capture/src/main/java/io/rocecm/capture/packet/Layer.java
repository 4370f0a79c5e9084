package io.rocecm.capture.packet;

/**
 * A part of a {@link Packet}, in wire order as far as the ICRC. In a mirrored or tunnelled packet these are the inner
 * ones. Later releases may add more.
 */
public enum Layer {
    ETHERNET,
    /** The outermost tag; {@link Packet#vlanCount()} tags lie in a row. */
    VLAN,
    LRH,
    GRH,
    IPV4,
    IPV6,
    UDP,
    TCP,
    BTH,
    DETH,
    RETH,
    AETH,
    /** The header of a CM packet's MAD, perhaps cut short. */
    MAD,
    /** The CM message after the MAD header, perhaps cut short. */
    MESSAGE,
    /** What follows the transport or TCP headers, without padding and ICRC, perhaps cut short. */
    PAYLOAD,
    ICRC,
    /** For IPv4 over Ethernet. */
    ARP,
    /** A pause or PFC frame. */
    MAC_CONTROL,
    /** Of IPv4 or IPv6. */
    ICMP
}
