package io.rocecm.capture.file;

import java.time.Instant;
import java.util.Arrays;

/**
 * One record of a capture. A {@link CaptureReader} fills the same instance for every frame, and the bytes lie in its
 * buffer: {@link #copy()} what must outlive the next call to {@link CaptureReader#next()}. Not thread-safe, but any number
 * of threads may read a copy.
 */
public final class CapturedFrame {
    static final long NO_TIME = Long.MIN_VALUE;
    static final int NO_LINK_TYPE_CODE = -1;

    private long number;
    private long timeNanos = NO_TIME;
    private LinkType linkType = LinkType.UNSUPPORTED;
    private int linkTypeCode = NO_LINK_TYPE_CODE;
    private int interfaceId;
    private byte[] bytes = {};
    private int offset;
    private int capturedLength;
    private int originalLength;

    CapturedFrame() {}

    /**
     * Wraps a whole frame that did not come from a file. The array is not copied.
     *
     * @param number from 1, rising with each frame
     * @param timeNanos since 1970. Times tell a retransmission from a second sighting, so give the real ones
     */
    public static CapturedFrame of(long number, long timeNanos, LinkType linkType, byte[] bytes) {
        CapturedFrame frame = new CapturedFrame();
        frame.number = number;
        frame.setLink(linkType, NO_LINK_TYPE_CODE, 0);
        frame.setContent(timeNanos, bytes, 0, bytes.length, bytes.length);
        return frame;
    }

    /** The position in the capture, from 1, as Wireshark counts. */
    public long number() {
        return number;
    }

    /** False for most hex and for pcapng's simple packet blocks. */
    public boolean hasTime() {
        return timeNanos != NO_TIME;
    }

    /** Nanoseconds since 1970, or 0 without {@link #hasTime()}. A dump that has no date counts from midnight. */
    public long timeNanos() {
        return hasTime() ? timeNanos : 0;
    }

    /** {@link #timeNanos()} as an instant. */
    public Instant time() {
        return Instant.ofEpochSecond(0, timeNanos());
    }

    public LinkType linkType() {
        return linkType;
    }

    /** The file's {@code LINKTYPE_} number, or -1 where the input has none. */
    public int linkTypeCode() {
        return linkTypeCode;
    }

    /** Tells the capture's interfaces apart, across pcapng sections too; 0 where there is only one. */
    public int interfaceId() {
        return interfaceId;
    }

    /** The array that holds the frame at {@link #offset()}. It is shared: do not write to it. */
    public byte[] bytes() {
        return bytes;
    }

    public int offset() {
        return offset;
    }

    public int capturedLength() {
        return capturedLength;
    }

    /** The length on the wire: more than {@link #capturedLength()} if the snap length cut the frame, never less. */
    public int originalLength() {
        return originalLength;
    }

    /** The captured bytes, in an array of their own. */
    public byte[] toByteArray() {
        return Arrays.copyOfRange(bytes, offset, offset + capturedLength);
    }

    /** A frame with the same content that no reader will change. */
    public CapturedFrame copy() {
        CapturedFrame copy = new CapturedFrame();
        copy.number = number;
        copy.setLink(linkType, linkTypeCode, interfaceId);
        copy.setContent(timeNanos, toByteArray(), 0, capturedLength, originalLength);
        return copy;
    }

    void advanceNumber() {
        number++;
    }

    void setTime(long timeNanos) {
        this.timeNanos = timeNanos;
    }

    void setLink(LinkType linkType, int linkTypeCode, int interfaceId) {
        this.linkType = linkType;
        this.linkTypeCode = linkTypeCode;
        this.interfaceId = interfaceId;
    }

    void setContent(long timeNanos, byte[] bytes, int offset, int capturedLength, int originalLength) {
        this.timeNanos = timeNanos;
        this.bytes = bytes;
        this.offset = offset;
        this.capturedLength = capturedLength;
        this.originalLength = Math.max(originalLength, capturedLength);
    }

    @Override
    public String toString() {
        return "frame " + number + " (" + linkType + ", " + capturedLength + " of " + originalLength + " bytes)";
    }
}
