package io.rocecm.capture.file;

import io.rocecm.codec.internal.HeaderWalk;

/**
 * What the first bytes of a hex frame say, since hex has no link type and wrapped hex no frame boundaries.
 *
 * @param linkType the header it starts with, or {@link LinkType#UNSUPPORTED} if none fits
 * @param length the whole frame's length by its own headers, or {@link #UNKNOWN}
 */
record FrameStart(LinkType linkType, int length) {
    static final int UNKNOWN = -1;
    static final int ICRC_BYTES = 4;

    private static final int NO_MATCH = -2;
    private static final int SHORTEST_ETHERNET = 60;
    private static final int MAD_BYTES = 256;
    private static final int MAD_FROM_BTH_BYTES = 12 + 8 + MAD_BYTES + ICRC_BYTES;

    boolean recognised() {
        return linkType != LinkType.UNSUPPORTED;
    }

    /** Whether its headers give a length that so many bytes fill, but for the ICRC, padding or the FCS. */
    boolean isWholeIn(int bytes) {
        return length != UNKNOWN
                && bytes >= length - ICRC_BYTES
                && bytes <= Math.max(length, SHORTEST_ETHERNET) + 2 * ICRC_BYTES;
    }

    /** Tries the surest signs first: a MAC address may well begin like another header. */
    static FrameStart of(byte[] array, int length) {
        Head head = new Head(array, length);
        if (head.isMad()) {
            return new FrameStart(LinkType.MAD, MAD_BYTES);
        }
        if (head.isBth() && head.u16(5) == 0 && head.u8(7) == 1 && head.u16(12) == 0x8001) {
            return new FrameStart(LinkType.BTH, MAD_FROM_BTH_BYTES);
        }
        int ip = head.endOfIp(0);
        int ethernet = head.endOfPayload(12, 14);
        // An IPv4 source address in 8.0.0.0/16 reads as an Ethernet type, but no IPv4 header then follows it.
        if (ethernet >= 0) {
            return new FrameStart(LinkType.ETHERNET, ethernet);
        }
        if (ip >= 0) {
            return new FrameStart(LinkType.RAW_IP, ip);
        }
        if (head.u16(0) <= 7 && head.u16(4) <= 32 && head.endOfPayload(14, 16) >= 0) {
            return new FrameStart(LinkType.LINUX_COOKED_V1, head.endOfPayload(14, 16));
        }
        if (head.u16(2) == 0 && head.endOfPayload(0, 20) >= 0) {
            return new FrameStart(LinkType.LINUX_COOKED_V2, head.endOfPayload(0, 20));
        }
        if (head.u16(1) == 0 && head.endOfIp(4) >= 0) {
            return new FrameStart(LinkType.LOOPBACK, head.endOfIp(4));
        }
        if (head.isWholeLrhPacket()) {
            return new FrameStart(LinkType.INFINIBAND, length);
        }
        if (head.isBth()) {
            return new FrameStart(LinkType.BTH, UNKNOWN);
        }
        return new FrameStart(ethernet == UNKNOWN ? LinkType.ETHERNET : LinkType.UNSUPPORTED, UNKNOWN);
    }

    /** Bytes past the end read as a value that fits no header. */
    private static final class Head {
        private static final int MISSING = 0x1FFFF;

        private final byte[] array;
        private final int length;

        Head(byte[] array, int length) {
            this.array = array;
            this.length = length;
        }

        int u8(int at) {
            return at < length ? array[at] & 0xFF : MISSING;
        }

        int u16(int at) {
            return at + 1 < length ? u8(at) << 8 | u8(at + 1) : MISSING;
        }

        /** A wrong version or class must still be shown, so either the start or the attribute may vouch for it. */
        boolean isMad() {
            boolean cmAttribute = u16(16) >= 0x10 && u16(16) <= 0x1C && u16(18) == 0;
            boolean cmStart = u16(0) == 0x0107 && u8(2) <= 2;
            return u16(4) == 0 && (cmStart || (cmAttribute && u16(6) == 0 && (u8(0) == 1 || u8(1) == 7)));
        }

        boolean isBth() {
            boolean reservedClear = (u8(1) & 0x0F) == 0 && (u8(4) & 0x3F) == 0 && (u8(8) & 0x7F) == 0;
            return length >= 12 && reservedClear && (u16(2) != 0 || (u16(5) | u8(7)) != 0);
        }

        boolean isWholeLrhPacket() {
            int declared = 4 * u16(4);
            boolean fits = length == declared + 2 || length == declared || length == declared - ICRC_BYTES;
            return length >= 20 && fits && (u8(0) & 0x0F) == 0 && (u8(1) & 0x0E) == 2;
        }

        int endOfIp(int at) {
            int protocol = u8(at + 9);
            if (u8(at) >= 0x45 && u8(at) <= 0x4F && u8(at + 6) < 0x80 && protocol != MISSING && protocol != 0) {
                return at + u16(at + 2);
            }
            int next = u8(at + 6);
            boolean usualNextHeader = next == 6 || next == 17 || next == 0x1B || next == 44 || next == 47 || next == 58;
            boolean notBth = at > 0 || u16(2) != 0xFFFF || !isBth();
            return u8(at) >> 4 == 6 && (usualNextHeader || at > 0) && next != MISSING && notBth
                    ? at + 40 + u16(at + 4)
                    : NO_MATCH;
        }

        int endOfPayload(int typeAt, int payloadAt) {
            HeaderWalk walk = new HeaderWalk(array, payloadAt, length);
            walk.tags(u16(typeAt));
            int at = walk.at();
            return switch (walk.next()) {
                case 0x0800, 0x86DD, 0x8915 -> endOfIp(at) >= 0 ? endOfIp(at) : UNKNOWN;
                case 0x0806 -> u16(at + 2) == 0x0800 ? at + 28 : UNKNOWN;
                case 0x8808, 0x8809, 0x88CC, 0x88F7 -> UNKNOWN;
                default -> NO_MATCH;
            };
        }
    }
}
