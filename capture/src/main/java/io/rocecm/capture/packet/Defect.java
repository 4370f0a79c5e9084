package io.rocecm.capture.packet;

/**
 * A fault in a packet's headers for which Linux drops it without an answer. A bad ICRC is an {@link IcrcState}. Later
 * releases may add more.
 */
public enum Defect {
    IP_OPTIONS("RoCE allows no IPv4 options or IPv6 extension headers"),
    IP_FRAGMENT("RoCE packets must not be fragmented"),
    IP_CHECKSUM("the IPv4 header checksum is wrong"),
    LENGTH("the IP and UDP lengths disagree, or are too small for the headers"),
    ICRC_NOT_COUNTED("the lengths leave no room for the ICRC"),
    UDP_CHECKSUM("the UDP checksum is neither zero nor right"),
    UDP_PORT("the UDP destination port must be 4791, in replies too"),
    TRANSPORT_VERSION("the BTH version must be 0"),
    OPCODE("QP 1 takes only UD sends"),
    DESTINATION_QP("CM messages must go to QP 1"),
    PARTITION_KEY("the P_Key must be 0xffff"),
    QUEUE_KEY("the Q_Key must be 0x80010000"),
    MAD_LENGTH("a MAD must have exactly 256 bytes"),
    BASE_VERSION("the MAD base version must be 1"),
    MANAGEMENT_CLASS("the MAD class must be 7"),
    CLASS_VERSION("the MAD class version must be 2"),
    METHOD("the MAD method must be Send (3), in replies too"),
    ATTRIBUTE("the MAD attribute is no CM message");

    private final String text;

    Defect(String text) {
        this.text = text;
    }

    /** The broken rule, as a clause for people. */
    public String text() {
        return text;
    }
}
