package io.rocecm.capture.file;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** pcapng: blocks in sections, each section with its own byte order and interfaces. */
final class PcapngParser implements FrameParser {
    private static final int MAX_BLOCK_BYTES = 16 << 20;
    private static final int MAX_INTERFACES = 1 << 16;

    private static final int SECTION_HEADER = 0x0A0D0D0A;
    private static final int INTERFACE_DESCRIPTION = 1;
    private static final int OBSOLETE_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int JOURNAL_ENTRY = 9;
    private static final int CUSTOM = 0x00000BAD;
    private static final int CUSTOM_NO_COPY = 0x40000BAD;

    private static final int BYTE_ORDER_MAGIC = 0x1A2B3C4D;
    private static final int OPTION_END = 0;
    private static final int OPTION_TIME_RESOLUTION = 9;
    private static final int OPTION_TIME_OFFSET = 14;
    private static final int MICROSECONDS = 6;

    private static final int EMPTY_BLOCK_BYTES = 12;
    private static final int TRAILER_BYTES = 4;
    private static final int PACKET_DATA_AT = 28;
    private static final int SIMPLE_PACKET_DATA_AT = 12;
    private static final int INTERFACE_OPTIONS_AT = 16;
    private static final long NANOS_PER_SECOND = 1_000_000_000L;

    private record Interface(
            int id, LinkType linkType, int linkTypeCode, long snapLength, long ticksPerSecond, long offsetSeconds) {
        long toNanos(long ticks) {
            long seconds = ticks >= 0 ? ticks / ticksPerSecond : Long.divideUnsigned(ticks, ticksPerSecond);
            long rest = ticks - seconds * ticksPerSecond;
            long nanos;
            if (ticksPerSecond <= 1L << 33) {
                nanos = rest * NANOS_PER_SECOND / ticksPerSecond;
            } else if (Long.bitCount(ticksPerSecond) == 1) {
                long fractionOf63Bits = rest << Long.numberOfLeadingZeros(ticksPerSecond);
                nanos = Math.multiplyHigh(fractionOf63Bits, 2 * NANOS_PER_SECOND);
            } else {
                nanos = rest / (ticksPerSecond / NANOS_PER_SECOND);
            }
            return (seconds + offsetSeconds) * NANOS_PER_SECOND + nanos;
        }
    }

    private final ByteSource source;
    private final List<Interface> interfaces = new ArrayList<>();
    private int interfacesSeen;

    PcapngParser(ByteSource source) throws IOException {
        this.source = source;
        if (!source.request(EMPTY_BLOCK_BYTES) || !source.request(blockLength())) {
            throw CaptureFormatException.atOffset(source.buffered(), "the input ends inside the pcapng section header");
        }
    }

    static boolean recognises(ByteSource source) throws IOException {
        // The block type is made of line ends, so text can begin with it; the block's length then holds no zero byte.
        return source.int32(0) == SECTION_HEADER
                && (!source.request(8) || source.uint8(4) == 0 || source.uint8(7) == 0);
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        while (source.request(EMPTY_BLOCK_BYTES)) {
            int length = blockLength();
            if (!source.request(length)) {
                return false;
            }
            if (source.int32(length - TRAILER_BYTES) != length) {
                throw damaged(length - TRAILER_BYTES, "the length after a block differs from the one before it");
            }
            boolean isPacket = readBlock(length, frame);
            source.consume(length);
            if (isPacket) {
                return true;
            }
        }
        return false;
    }

    private int blockLength() throws CaptureFormatException {
        int type = source.int32(0);
        if (type == SECTION_HEADER && !source.adoptOrderOf(8, BYTE_ORDER_MAGIC)) {
            throw damaged(8, "a section header lacks the byte-order mark");
        }
        long length = source.uint32(4);
        if (length > MAX_BLOCK_BYTES) {
            throw damaged(4, "a block of " + length + " bytes is past the limit of " + MAX_BLOCK_BYTES);
        }
        int shortest = switch (type) {
            case SECTION_HEADER -> 28;
            case INTERFACE_DESCRIPTION -> INTERFACE_OPTIONS_AT + TRAILER_BYTES;
            case ENHANCED_PACKET, OBSOLETE_PACKET -> PACKET_DATA_AT + TRAILER_BYTES;
            case SIMPLE_PACKET -> SIMPLE_PACKET_DATA_AT + TRAILER_BYTES;
            default -> EMPTY_BLOCK_BYTES;
        };
        if (length < shortest) {
            throw damaged(4, "a block of " + length + " bytes is too short for its type");
        }
        return (int) (length + 3) & ~3;
    }

    private boolean readBlock(int length, CapturedFrame frame) throws CaptureFormatException {
        switch (source.int32(0)) {
            case ENHANCED_PACKET -> {
                readPacket(interfaceAt(source.uint32(8)), length, frame);
                return true;
            }
            case OBSOLETE_PACKET -> {
                readPacket(interfaceAt(source.uint16(8)), length, frame);
                return true;
            }
            case SIMPLE_PACKET -> {
                readSimplePacket(interfaceAt(0), length, frame);
                return true;
            }
            case SECTION_HEADER -> startSection();
            case INTERFACE_DESCRIPTION -> addInterface(length);
            // Wireshark lists these among the frames, and our numbers must match its own.
            case JOURNAL_ENTRY, CUSTOM, CUSTOM_NO_COPY -> frame.advanceNumber();
            default -> {}
        }
        return false;
    }

    private void startSection() throws CaptureFormatException {
        if (source.uint16(12) != 1) {
            throw CaptureFormatException.atOffset(
                    source.offset() + 12, "pcapng version " + source.uint16(12) + " is not supported, only version 1");
        }
        interfaces.clear();
    }

    private void addInterface(int length) throws CaptureFormatException {
        if (interfaces.size() == MAX_INTERFACES) {
            throw damaged(0, "a section has more than " + MAX_INTERFACES + " interfaces");
        }
        long ticksPerSecond = ticksPerSecond(MICROSECONDS, 0);
        long offsetSeconds = 0;
        int end = length - TRAILER_BYTES;
        int at = INTERFACE_OPTIONS_AT;
        while (at + 4 <= end && source.uint16(at) != OPTION_END) {
            int size = source.uint16(at + 2);
            if (at + 4 + size > end) {
                throw damaged(at + 2, "an option runs past the end of its block");
            }
            if (source.uint16(at) == OPTION_TIME_RESOLUTION && size == 1) {
                ticksPerSecond = ticksPerSecond(source.uint8(at + 4), at + 4);
            } else if (source.uint16(at) == OPTION_TIME_OFFSET && size == 8) {
                offsetSeconds = source.int64(at + 4);
            }
            at += 4 + ((size + 3) & ~3);
        }
        int code = source.uint16(8);
        interfaces.add(new Interface(
                interfacesSeen++, LinkType.of(code), code, source.uint32(12), ticksPerSecond, offsetSeconds));
    }

    private long ticksPerSecond(int resolution, int at) throws CaptureFormatException {
        int base = (resolution & 0x80) == 0 ? 10 : 2;
        int exponent = resolution & 0x7F;
        long ticks = 1;
        for (int i = 0; i < exponent; i++) {
            if (ticks > Long.MAX_VALUE / base) {
                throw damaged(at, "a time resolution of " + base + "^-" + exponent + " s is too fine");
            }
            ticks *= base;
        }
        return ticks;
    }

    private Interface interfaceAt(long index) throws CaptureFormatException {
        if (index >= interfaces.size()) {
            throw damaged(8, "a frame belongs to interface " + index + ", which its section has not described");
        }
        return interfaces.get((int) index);
    }

    private void readPacket(Interface from, int blockLength, CapturedFrame frame) throws CaptureFormatException {
        int length = FrameParser.checkedFrameLength(source.uint32(20), source.offset() + 20);
        if (PACKET_DATA_AT + length + TRAILER_BYTES > blockLength) {
            throw damaged(20, "a frame of " + length + " bytes does not fit in its block");
        }
        long ticks = source.uint32(12) << 32 | source.uint32(16);
        frame.advanceNumber();
        frame.setLink(from.linkType(), from.linkTypeCode(), from.id());
        frame.setContent(
                from.toNanos(ticks), source.array(), source.arrayIndex(PACKET_DATA_AT), length, source.int32(24));
    }

    private void readSimplePacket(Interface from, int blockLength, CapturedFrame frame) throws CaptureFormatException {
        long stored = Math.min(source.uint32(8), blockLength - SIMPLE_PACKET_DATA_AT - TRAILER_BYTES);
        int length = FrameParser.checkedFrameLength(
                from.snapLength() == 0 ? stored : Math.min(stored, from.snapLength()), source.offset() + 8);
        frame.advanceNumber();
        frame.setLink(from.linkType(), from.linkTypeCode(), from.id());
        frame.setContent(
                CapturedFrame.NO_TIME,
                source.array(),
                source.arrayIndex(SIMPLE_PACKET_DATA_AT),
                length,
                source.int32(8));
    }

    private CaptureFormatException damaged(int at, String problem) {
        return CaptureFormatException.atOffset(source.offset() + at, problem + "; the file is probably damaged");
    }
}
