package io.rocecm.iwarp.codec;

import java.util.Arrays;
import java.util.Optional;

/** Every error that a Terminate can name (RFC 5040, 5041, 5044 and 6581). Later releases may add more. */
public enum TerminateCause {
    RDMAP_LOCAL_CATASTROPHIC(0x0000, "RDMAP: a local catastrophic error"),
    RDMAP_INVALID_STAG(0x0100, "RDMAP protection: invalid STag"),
    RDMAP_OUT_OF_BOUNDS(0x0101, "RDMAP protection: out of bounds"),
    RDMAP_ACCESS_RIGHTS(0x0102, "RDMAP protection: access rights violated"),
    RDMAP_FOREIGN_STAG(0x0103, "RDMAP protection: the STag belongs to another stream"),
    RDMAP_OFFSET_WRAPS(0x0104, "RDMAP protection: the tagged offset wraps"),
    RDMAP_PROTECTION_CANNOT_INVALIDATE(0x0109, "RDMAP protection: the STag cannot be invalidated"),
    RDMAP_PROTECTION_UNSPECIFIED(0x01FF, "RDMAP protection: unspecified"),
    RDMAP_BAD_VERSION(0x0205, "RDMAP operation: invalid version"),
    RDMAP_UNEXPECTED_OPCODE(0x0206, "RDMAP operation: unexpected opcode"),
    RDMAP_STREAM_FAILED(0x0207, "RDMAP operation: fatal to this stream"),
    RDMAP_ALL_STREAMS_FAILED(0x0208, "RDMAP operation: fatal to all streams"),
    RDMAP_OPERATION_CANNOT_INVALIDATE(0x0209, "RDMAP operation: the STag cannot be invalidated"),
    RDMAP_OPERATION_UNSPECIFIED(0x02FF, "RDMAP operation: unspecified"),
    DDP_LOCAL_CATASTROPHIC(0x1000, "DDP: a local catastrophic error"),
    DDP_INVALID_STAG(0x1100, "DDP tagged: invalid STag"),
    DDP_OUT_OF_BOUNDS(0x1101, "DDP tagged: out of bounds"),
    DDP_FOREIGN_STAG(0x1102, "DDP tagged: the STag belongs to another stream"),
    DDP_OFFSET_WRAPS(0x1103, "DDP tagged: the tagged offset wraps"),
    DDP_TAGGED_BAD_VERSION(0x1104, "DDP tagged: invalid version"),
    DDP_INVALID_QUEUE(0x1201, "DDP untagged: invalid queue number"),
    DDP_NO_BUFFER(0x1202, "DDP untagged: no receive buffer"),
    DDP_MSN_OUT_OF_RANGE(0x1203, "DDP untagged: the MSN is out of range"),
    DDP_INVALID_MESSAGE_OFFSET(0x1204, "DDP untagged: invalid message offset"),
    DDP_MESSAGE_TOO_LONG(0x1205, "DDP untagged: the message is too long for its buffer"),
    DDP_UNTAGGED_BAD_VERSION(0x1206, "DDP untagged: invalid version"),
    MPA_TCP_LOST(0x2001, "MPA: the TCP connection was lost"),
    MPA_BAD_CRC(0x2002, "MPA: bad CRC"),
    MPA_BAD_MARKER(0x2003, "MPA: marker and length disagree"),
    MPA_BAD_FRAME(0x2004, "MPA: invalid request or reply"),
    MPA_LOCAL_CATASTROPHIC(0x2005, "MPA: a local catastrophic error"),
    MPA_IRD_TOO_SMALL(0x2006, "MPA: the IRD is too small"),
    MPA_NO_MATCHING_RTR(0x2007, "MPA: no matching ready-to-receive message");

    private static final int MPA_LAYER = 2;

    private final int bits;
    private final String text;

    TerminateCause(int bits, String text) {
        this.bits = bits;
        this.text = text;
    }

    /** Any type is taken in the MPA layer, where Chelsio sends 3, and any code for RDMAP's local catastrophic error. */
    public static Optional<TerminateCause> of(int layer, int type, int code) {
        return Arrays.stream(values())
                .filter(cause -> cause.layer() == layer
                        && (cause.type() == type || layer == MPA_LAYER)
                        && (cause.code() == code || cause == RDMAP_LOCAL_CATASTROPHIC))
                .findFirst();
    }

    /** 0 is RDMAP, 1 is DDP and 2 is MPA. */
    public int layer() {
        return bits >> 12;
    }

    public int type() {
        return (bits >> 8) & 0xF;
    }

    public int code() {
        return bits & 0xFF;
    }

    /** MPA's errors and the local catastrophic ones, all of type 0, are about no one segment. */
    boolean concernsASegment() {
        return type() != 0;
    }

    public String text() {
        return text;
    }
}
