package io.rocecm.capture.file;

/** The header that a captured frame begins with. Later releases may add more. */
public enum LinkType {
    /** Ethernet II, with any number of VLAN tags. */
    ETHERNET,
    /** Linux's cooked header, which {@code tcpdump -i any} wrote before libpcap 1.10. */
    LINUX_COOKED_V1,
    /** Linux's cooked header with an interface index. */
    LINUX_COOKED_V2,
    /** IPv4 or IPv6. */
    RAW_IP,
    /** The four-byte address family of BSD, macOS and Npcap loopback interfaces. */
    LOOPBACK,
    /** An Extensible Record Format header, as {@code ibdump} writes it. */
    ERF,
    /** InfiniBand's local route header. */
    INFINIBAND,
    /** The base transport header. Only hex starts here. */
    BTH,
    /** The management datagram. Only hex starts here. */
    MAD,
    /** Anything else; {@link CapturedFrame#linkTypeCode()} has the file's number for it. */
    UNSUPPORTED;

    static LinkType of(int code) {
        return switch (code) {
            case 1 -> ETHERNET;
            case 113 -> LINUX_COOKED_V1;
            case 276 -> LINUX_COOKED_V2;
            case 12, 14, 101, 228, 229 -> RAW_IP;
            case 0, 108 -> LOOPBACK;
            case 197 -> ERF;
            case 247 -> INFINIBAND;
            default -> UNSUPPORTED;
        };
    }
}
