package io.rocecm.capture.file;

import static io.rocecm.capture.internal.PcapFormat.FILE_HEADER_BYTES;
import static io.rocecm.capture.internal.PcapFormat.MAGIC_NANOS;
import static io.rocecm.capture.internal.PcapFormat.MAJOR_VERSION;
import static io.rocecm.capture.internal.PcapFormat.RECORD_HEADER_BYTES;

import java.io.IOException;

/** Classic pcap: a file header, then a record header before each frame. */
final class PcapParser implements FrameParser {

    private static final int MAGIC_MICROS = 0xA1B2C3D4;
    /** The "modified" format, whose record headers go on with an interface index, a protocol and a packet type. */
    private static final int MAGIC_MODIFIED = 0xA1B2CD34;

    private static final int MODIFIED_RECORD_HEADER_BYTES = 24;

    private final ByteSource source;
    private int magic;
    private int linkTypeCode;
    private LinkType linkType = LinkType.UNSUPPORTED;

    PcapParser(ByteSource source) throws IOException {
        this.source = source;
        if (!readFileHeader()) {
            throw CaptureFormatException.atOffset(source.buffered(), "the input ends inside the pcap file header");
        }
    }

    static boolean recognises(ByteSource source) {
        return source.adoptOrderOf(0, MAGIC_MICROS)
                || source.adoptOrderOf(0, MAGIC_NANOS)
                || source.adoptOrderOf(0, MAGIC_MODIFIED);
    }

    private boolean readFileHeader() throws IOException {
        if (!source.request(FILE_HEADER_BYTES)) {
            return false;
        }
        if (source.uint16(4) != MAJOR_VERSION) {
            throw CaptureFormatException.atOffset(
                    source.offset() + 4, "pcap version " + source.uint16(4) + " is not supported, only version 2");
        }
        magic = source.int32(0);
        // The upper half may give the length of the FCS, which the frames' own length fields make needless.
        linkTypeCode = source.int32(20) & 0xFFFF;
        linkType = LinkType.of(linkTypeCode);
        source.consume(FILE_HEADER_BYTES);
        return true;
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        while (source.request(RECORD_HEADER_BYTES)) {
            if (!atJoinedFile()) {
                return readRecord(frame);
            }
            if (!readFileHeader()) {
                break;
            }
        }
        return false;
    }

    /** Files joined with {@code cat} have a file header where a record should be. */
    private boolean atJoinedFile() {
        int first = source.int32(0);
        return (first >>> 16 == MAGIC_MICROS >>> 16 || Integer.reverseBytes(first) >>> 16 == MAGIC_MICROS >>> 16)
                && source.int64(8) == 0
                && recognises(source);
    }

    private boolean readRecord(CapturedFrame frame) throws IOException {
        boolean modified = magic == MAGIC_MODIFIED;
        int headerBytes = modified ? MODIFIED_RECORD_HEADER_BYTES : RECORD_HEADER_BYTES;
        int length = FrameParser.checkedFrameLength(source.uint32(8), source.offset() + 8);
        if (!source.request(headerBytes + length)) {
            return false;
        }
        long timeNanos = source.uint32(0) * 1_000_000_000L + source.uint32(4) * (magic == MAGIC_NANOS ? 1 : 1000);
        frame.advanceNumber();
        frame.setLink(linkType, linkTypeCode, modified ? source.int32(RECORD_HEADER_BYTES) : 0);
        frame.setContent(timeNanos, source.array(), source.arrayIndex(headerBytes), length, source.int32(12));
        source.consume(headerBytes + length);
        return true;
    }
}
