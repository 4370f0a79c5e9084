package io.rocecm.capture.internal;

import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;

/** The bytes of a pcap file of Ethernet frames with nanosecond times. */
public final class PcapFormat {
    public static final int MAGIC_NANOS = 0xA1B23C4D;
    public static final int MAJOR_VERSION = 2;
    public static final int MINOR_VERSION = 4;
    public static final int FILE_HEADER_BYTES = 24;
    public static final int RECORD_HEADER_BYTES = 16;

    private static final int LINKTYPE_ETHERNET = 1;
    /** The most that libpcap and Wireshark accept for Ethernet. */
    private static final int SNAP_LENGTH = 262_144;

    private PcapFormat() {}

    public static byte[] fileHeader() {
        return allocate(FILE_HEADER_BYTES)
                .putInt(MAGIC_NANOS)
                .putShort((short) MAJOR_VERSION)
                .putShort((short) MINOR_VERSION)
                .putLong(0)
                .putInt(SNAP_LENGTH)
                .putInt(LINKTYPE_ETHERNET)
                .array();
    }

    /** A frame from a UDP socket has no Ethernet header, and gets one with zero addresses. */
    public static byte[] record(Instant time, Frame frame) {
        Frame whole = frame.ethernet().isPresent()
                ? frame
                : frame.toBuilder()
                        .ethernet(Mac.ZERO, Mac.ZERO)
                        .icrc(frame.icrc())
                        .build();
        return record(time, whole.toBytes());
    }

    public static byte[] record(Instant time, byte[] ethernetFrame) {
        if (time.getEpochSecond() >>> 32 != 0) {
            throw new IllegalArgumentException("time " + time + " is outside pcap's range, 1970 to 2106");
        }
        int length = Math.min(ethernetFrame.length, SNAP_LENGTH);
        return allocate(RECORD_HEADER_BYTES + length)
                .putInt((int) time.getEpochSecond())
                .putInt(time.getNano())
                .putInt(length)
                .putInt(ethernetFrame.length)
                .put(ethernetFrame, 0, length)
                .array();
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
